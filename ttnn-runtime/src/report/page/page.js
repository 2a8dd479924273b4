"use strict";

function scaled(value, base, units) {
  let unit = 0;
  for (; value >= base && unit < units.length - 1; unit++) value /= base;
  return `${value.toFixed(unit === 0 ? 0 : value < 10 ? 2 : 1)} ${units[unit]}`;
}

const FORMATS = {
  bytes: (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]),
  time: (nanoseconds) => scaled(nanoseconds, 1000, ["ns", "µs", "ms", "s"]),
  share: (thousandths) => `${(thousandths / 10).toFixed(1)}%`,
};

/** Keeps all rows as data, and makes elements only for the page that is shown. */
class Table {
  constructor(root) {
    const { texts, columns } = JSON.parse(root.dataset.rows);
    this.root = root;
    this.texts = texts;
    this.pageSize = Number(root.dataset.page);
    this.filter = root.querySelector("input");
    this.columns = [...root.querySelectorAll("th")].map((header, index) => {
      const kind = header.className;
      return { header, kind, isText: kind === "text" || kind === "types", cells: columns[index] };
    });
    this.count = columns[0].length;
    this.filter.oninput = () => this.arrange();
    root.querySelector(".previous").onclick = () => this.show(this.page - 1);
    root.querySelector(".next").onclick = () => this.show(this.page + 1);
    for (const column of this.columns) column.header.onclick = () => this.sortBy(column);
    this.arrange();
  }

  text({ kind, isText, cells }, row) {
    if (cells[row] === null) return "";
    return isText ? this.texts[cells[row]] : (FORMATS[kind] ?? String)(cells[row]);
  }

  /** The text of a row in the column with this title, if there is such a column. */
  lookUp(title, row) {
    const column = this.columns.find(({ header }) => header.textContent === title);
    return column ? this.text(column, row) : "";
  }

  sortBy(column) {
    const [first, second] = column.isText ? ["ascending", "descending"] : ["descending", "ascending"];
    const order = column.header.ariaSort === first ? second : first;
    for (const { header } of this.columns) header.ariaSort = header === column.header ? order : null;
    this.arrange();
  }

  /** The place of each text in alphabetical order, where layer 2 comes before layer 10. */
  rankTexts() {
    const { compare } = new Intl.Collator("en", { numeric: true });
    const ranks = new Array(this.texts.length);
    const sorted = [...this.texts.keys()].sort((a, b) => compare(this.texts[a], this.texts[b]));
    sorted.forEach((index, rank) => (ranks[index] = rank));
    return ranks;
  }

  /** Filters and sorts the rows. A row stays if each word is in one of its texts, or is one of its counts. */
  arrange() {
    this.rows = Array.from({ length: this.count }, (_, row) => row);
    for (const word of this.filter.value.toLowerCase().match(/\S+/g) ?? []) {
      const hits = this.texts.map((text) => text.toLowerCase().includes(word));
      const matches = ({ kind, isText, cells }, row) =>
        isText ? hits[cells[row]] : kind === "count" && cells[row] === Number(word);
      this.rows = this.rows.filter((row) => this.columns.some((column) => matches(column, row)));
    }
    const column = this.columns.find(({ header }) => header.ariaSort);
    if (column) {
      const ranks = column.isText && (this.ranks ??= this.rankTexts());
      const keys = column.cells.map((cell) => (cell === null ? -1 : ranks ? ranks[cell] : cell));
      const sign = column.header.ariaSort === "ascending" ? 1 : -1;
      this.rows.sort((a, b) => sign * (keys[a] - keys[b]));
    }
    this.show(0);
  }

  show(page, markedRow) {
    const first = page * this.pageSize;
    const shown = this.rows.slice(first, first + this.pageSize);
    const body = this.root.querySelector("tbody");
    this.page = page;
    body.replaceChildren();
    for (const row of shown) {
      const line = body.insertRow();
      line.classList.toggle("marked", row === markedRow);
      for (const column of this.columns) this.fill(line.insertCell(), column, row);
    }
    const range = `${first + 1}–${first + shown.length} of ${this.rows.length}`;
    this.root.querySelector("output").textContent = shown.length ? range : "No row matches";
    this.root.querySelector(".previous").disabled = page === 0;
    this.root.querySelector(".next").disabled = first + shown.length === this.rows.length;
  }

  fill(cell, column, row) {
    const [text, value] = [this.text(column, row), column.cells[row]];
    cell.className = column.kind;
    if (value === null) return;
    if (column.kind === "step") {
      const link = Object.assign(document.createElement("a"), { href: "#steps", textContent: text });
      link.dataset.step = value;
      cell.append(link);
      return;
    }
    cell.textContent = text;
    if (column.kind === "text") cell.title = text;
    if (column.kind === "bytes") cell.title = `${value} bytes`;
    if (column.kind === "share") cell.style.setProperty("--share", text);
  }

  /** Shows a row among its neighbours. */
  reveal(row) {
    this.filter.value = "";
    for (const { header } of this.columns) header.ariaSort = null;
    this.arrange();
    this.show(Math.floor(row / this.pageSize), row);
    this.root.querySelector(".marked").scrollIntoView({ block: "center" });
  }
}

const tables = [...document.querySelectorAll(".table")].map((root) => new Table(root));
const steps = tables.find(({ root }) => root.id === "steps");
const tooltip = document.getElementById("tooltip");

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-step]");
  if (!link) return;
  event.preventDefault();
  steps.reveal(Number(link.dataset.step));
});

for (const plot of steps ? document.querySelectorAll(".plot") : []) {
  const stepAt = (event) => {
    const { left, width } = plot.getBoundingClientRect();
    return Math.max(0, Math.min(steps.count - 1, Math.floor(((event.clientX - left) / width) * steps.count)));
  };
  plot.onclick = (event) => steps.reveal(stepAt(event));
  plot.onpointerleave = () => (tooltip.hidden = true);
  plot.onpointermove = (event) => {
    const step = stepAt(event);
    const [op, name, taken] = ["Op", "Name", plot.dataset.memory].map((title) => steps.lookUp(title, step));
    tooltip.textContent = [`step ${step}: ${taken || "0 B"}`, op, name].join("\n").trim();
    tooltip.hidden = false;
    tooltip.style.left = `${Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20)}px`;
    tooltip.style.top = `${event.clientY + 14}px`;
  };
}
