"use strict";

// These spell figures as units.rs and the terminal do. For bytes, that means that a half rounds to even.
const TENTHS = new Intl.NumberFormat("en", {
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
  roundingMode: "halfEven",
  useGrouping: false,
});

function scaled(figure, base, units, spell) {
  let power = 0;
  while (power < units.length - 1 && figure >= base ** (power + 1)) power++;
  return `${power === 0 ? figure : spell(figure, base ** power)} ${units[power]}`;
}

function inThousands(figure, units) {
  return scaled(figure, 1000, units, (figure, unit) => (Math.round((figure * 10) / unit) / 10).toFixed(1));
}

function spellError(error) {
  if (error === Number.MAX_VALUE) return "∞";
  return error === 0 ? "0" : error.toExponential(2).replace("+", "");
}

/** Leaves out the words that most types have, and cuts a long list short. */
function abridgeTypes(text) {
  const SHOWN = 6;
  const lines = text.replaceAll(", tiled", "").replaceAll(", DRAM", "").split("\n");
  if (lines.length > SHOWN) lines.splice(SHOWN, Infinity, `and ${lines.length - SHOWN} more`);
  return lines.join("\n");
}

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const FORMATS = {
  bytes: (bytes) => scaled(bytes, 1024, BYTE_UNITS, (bytes, unit) => TENTHS.format(bytes / unit)),
  time: (nanoseconds) => inThousands(nanoseconds, ["ns", "µs", "ms", "s"]),
  flops: (flops) => inThousands(flops, ["FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP", "PFLOP"]),
  share: (thousandths) => `${(thousandths / 10).toFixed(1)}%`,
  error: spellError,
  types: abridgeTypes,
};

/** Keeps all rows as data, and makes elements only for the page that is shown. */
class Table {
  constructor(root) {
    const { texts, columns } = JSON.parse(root.dataset.rows);
    this.root = root;
    this.texts = texts;
    this.count = columns[0].length;
    this.pageSize = Number(root.dataset.page);
    this.input = root.querySelector("input");
    this.scroller = root.querySelector(".scroll");
    this.columns = [...root.querySelectorAll("th")].map((header, index) => ({
      header,
      title: header.textContent,
      kind: header.className,
      cells: columns[index],
      isText: header.matches(".text, .prose, .types, .detail"),
      isWhole: header.matches(".count, .step, .pair"),
      isShown: !header.matches(".detail, .group"),
    }));
    this.input.oninput = () => this.change({ filter: this.input.value, page: 0 });
    root.querySelector(".previous").onclick = () => this.turn(-1);
    root.querySelector(".next").onclick = () => this.turn(1);
    for (const [index, { header }] of this.columns.entries()) header.onclick = () => this.sortBy(index);
    const sorted = this.columns.findIndex(({ header }) => header.ariaSort);
    this.change({ filter: "", group: 0, sorted, order: "descending", page: 0, marked: null });
  }

  column(title) {
    return this.columns.find((column) => column.title === title);
  }

  /** What a cell shows. It is empty too if there is no such column. */
  text(column, row) {
    const cell = column?.cells[row] ?? null;
    if (cell === null) return "";
    return (FORMATS[column.kind] ?? String)(column.isText ? this.texts[cell] : cell);
  }

  save() {
    return { view: this.view, top: this.scroller.scrollTop, left: this.scroller.scrollLeft };
  }

  restore({ view, top, left }) {
    this.change(view);
    this.scroller.scrollTo(left, top);
  }

  /** Changes some of what decides the rows that are shown, and shows those from the top. */
  change(changes) {
    const old = this.view ?? {};
    this.view = { ...old, ...changes };
    if (["filter", "group", "sorted", "order"].some((key) => this.view[key] !== old[key])) this.arrange();
    this.show();
    this.scroller.scrollTop = 0;
  }

  hasPage(page) {
    return page >= 0 && page * this.pageSize < this.rows.length;
  }

  turn(pages) {
    const page = this.view.page + pages;
    if (this.hasPage(page)) this.change({ page });
  }

  sortBy(sorted) {
    const [first, second] = this.columns[sorted].isText ? ["ascending", "descending"] : ["descending", "ascending"];
    const isAgain = this.view.sorted === sorted && this.view.order === first;
    this.change({ sorted, order: isAgain ? second : first, page: 0 });
  }

  /** Shows a row among its neighbours, and gives its element. */
  reveal(row) {
    if (!(row < this.count)) return null;
    this.change({ filter: "", sorted: -1, page: Math.floor(row / this.pageSize), marked: row });
    this.scroller.scrollLeft = 0;
    return this.root.querySelector(".marked");
  }

  /** The place of each text in alphabetical order, where layer 2 comes before layer 10. */
  rankTexts() {
    const { compare } = new Intl.Collator("en", { numeric: true });
    const sorted = [...this.texts.keys()].sort((a, b) => compare(this.texts[a], this.texts[b]));
    const ranks = new Array(this.texts.length);
    for (const [rank, index] of sorted.entries()) ranks[index] = rank;
    return ranks;
  }

  /** A word is looked for in all texts and whole numbers. "step 12" and "line 12" look in those columns alone. */
  matcher([, label, number, word]) {
    if (label) {
      const columns = this.columns.filter(({ title }) => title.toLowerCase().includes(label));
      return (row) => columns.some(({ cells }) => cells[row] === Number(number));
    }
    const hits = this.texts.map((text) => text.toLowerCase().includes(word));
    const matches = ({ isText, isWhole, cells }, row) => (isText ? hits[cells[row]] : isWhole && cells[row] === Number(word));
    return (row) => this.columns.some((column) => matches(column, row));
  }

  arrange() {
    const { filter, group, sorted, order } = this.view;
    this.rows = Array.from({ length: this.count }, (_, row) => row);
    const groups = this.columns.find(({ kind }) => kind === "group");
    if (groups) this.rows = this.rows.filter((row) => groups.cells[row] === group);
    for (const term of filter.toLowerCase().matchAll(/(step|line)\s+(\d+)(?!\S)|(\S+)/g)) {
      this.rows = this.rows.filter(this.matcher(term));
    }
    for (const [index, { header }] of this.columns.entries()) header.ariaSort = index === sorted ? order : null;
    const column = this.columns[sorted];
    if (!column) return;
    if (column.isText) this.ranks ??= this.rankTexts();
    const keys = column.isText ? column.cells.map((cell) => this.ranks[cell] ?? null) : column.cells;
    const sign = order === "ascending" ? 1 : -1;
    // Empty cells come last in either order.
    this.rows.sort((a, b) => (keys[a] === null) - (keys[b] === null) || sign * (keys[a] - keys[b]));
  }

  show() {
    const { filter, page, marked } = this.view;
    const first = page * this.pageSize;
    const shown = this.rows.slice(first, first + this.pageSize);
    const body = this.root.querySelector("tbody");
    body.replaceChildren();
    for (const row of shown) {
      const line = body.insertRow();
      line.classList.toggle("marked", row === marked);
      for (const column of this.columns.filter(({ isShown }) => isShown)) this.fill(line.insertCell(), column, row);
    }
    if (this.input.value !== filter) this.input.value = filter;
    const range = `${first + 1}–${first + shown.length} of ${this.rows.length}`;
    this.root.querySelector("output").textContent = shown.length ? range : "No row matches";
    // A button that is truly disabled would lose the focus.
    this.root.querySelector(".previous").ariaDisabled = !this.hasPage(page - 1);
    this.root.querySelector(".next").ariaDisabled = !this.hasPage(page + 1);
  }

  fill(cell, column, row) {
    const value = column.cells[row];
    const text = this.text(column, row);
    cell.className = column.kind;
    if (value === null) return;
    if (column.kind === "step" || column.kind === "pair") {
      const href = column.kind === "step" ? `#step-${value}` : `#pair-${row}`;
      cell.append(Object.assign(document.createElement("a"), { href, textContent: text }));
      return;
    }
    cell.textContent = text;
    if (column.isText) cell.title = this.texts[value];
    if (column.kind === "bytes") cell.title = `${value} bytes`;
    if (column.kind === "share") cell.style.setProperty("--share", text);
  }
}
