"use strict";

// Each step, link and pair of ops has an address, such as #step-12, so that it can be sent on and Back returns from it.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const tables = new Map(all(".table").map((root) => [root.id, new Table(root)]));

/** A section that shows one of many things. `fill` draws the one at an address, and says whether there is one. */
class Panel {
  constructor(root, fill) {
    this.root = root;
    this.fill = fill;
    this.open(root.dataset.first);
  }

  open(address) {
    if (!this.fill(this.root, address)) return null;
    this.address = address;
    return this.root;
  }

  save() {
    return this.address;
  }

  restore(address) {
    this.open(address);
  }
}

function fillLink(root, address) {
  const group = JSON.parse(root.dataset.groups)[address];
  if (group === undefined) return false;
  const [from, to] = address.match(/\d+/g);
  root.querySelector("h2 span").textContent = `from chip ${from} to chip ${to}`;
  for (const [index, summary] of all("div.group", root).entries()) summary.hidden = index !== group;
  for (const arrow of all(".link")) arrow.classList.toggle("chosen", arrow.getAttribute("href") === address);
  tables.get("link-ops").change({ group, filter: "", page: 0 });
  return true;
}

function fillPair(root, address) {
  const table = tables.get("pairs");
  const row = Number(address.match(/^#pair-(\d+)$/)?.[1]);
  if (!(row < table.count)) return false;
  for (const field of all("[data-field]", root)) field.textContent = table.text(table.column(field.dataset.field), row);
  root.querySelector(".previous").href = `#pair-${Math.max(row - 1, 0)}`;
  root.querySelector(".next").href = `#pair-${Math.min(row + 1, table.count - 1)}`;
  const plot = document.querySelector(".plot");
  const { steps, columns } = plot.dataset;
  showCursor(plot, Math.floor((table.column("Step").cells[row] * columns) / steps));
  return true;
}

const panels = new Map();
for (const [id, fill] of Object.entries({ link: fillLink, pair: fillPair })) {
  const root = document.getElementById(id);
  if (root) panels.set(id, new Panel(root, fill));
}

/** Panels come first, since opening one resets its table. */
const views = [...panels.values(), ...tables.values()];

/** Makes the page show what is at an address, and gives its element. */
function find(address) {
  const step = address.match(/^#step-(\d+)$/);
  if (step) return tables.get("steps")?.reveal(Number(step[1]));
  const kind = address.match(/^#(\w+)-/)?.[1];
  return panels.has(kind) ? panels.get(kind).open(address) : document.getElementById(address.slice(1));
}

function visit(address) {
  const target = address && find(address);
  if (!target) return;
  if (target.matches("tr")) target.cells[0].scrollIntoView({ block: "center" });
  else target.scrollIntoView({ block: "nearest" });
  if (target.contains(document.activeElement)) return;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

/** Leaves all that Back needs in the history, with the link that was followed, if it was one. */
function go(address, link) {
  if (address !== location.hash) {
    history.replaceState({ views: views.map((view) => view.save()), link: all("a").indexOf(link), scrollY }, "");
    history.pushState(null, "", address);
  }
  visit(address);
}

addEventListener("popstate", ({ state }) => {
  if (state?.views.length !== views.length) return visit(location.hash);
  for (const [index, view] of views.entries()) view.restore(state.views[index]);
  all("a")[state.link]?.focus({ preventScroll: true });
  scrollTo(0, state.scrollY);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href"), link);
});

function showCursor(plot, column) {
  const cursor = plot.ownerSVGElement.querySelector(".cursor");
  const x = `${(100 * (column + 0.5)) / plot.dataset.columns}%`;
  for (const [name, value] of Object.entries({ x1: x, x2: x, visibility: "visible" })) cursor.setAttribute(name, value);
}

/** The first of the highest picks under the pointer, or else the nearest. */
function pickAt(plot, picks, event) {
  const REACH = 4;
  const { left, width } = plot.ownerSVGElement.getBoundingClientRect();
  const columnWidth = width / plot.dataset.columns;
  const distance = ({ column }) => Math.max(0, Math.abs(event.clientX - left - (column + 0.5) * columnWidth) - columnWidth / 2);
  // Columns that are wide enough to aim at need no help.
  const reach = Math.max(columnWidth < 2 * REACH ? REACH : 0, Math.min(...picks.map(distance)));
  return picks.filter((pick) => distance(pick) <= reach).reduce((best, pick) => (pick.rank > best.rank ? pick : best));
}

const tooltip = document.getElementById("tooltip");

function showTooltip(text, { clientX, clientY }) {
  tooltip.textContent = text.trim();
  tooltip.hidden = false;
  tooltip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tooltip.offsetWidth - 20))}px`;
  tooltip.style.top = `${clientY + 14}px`;
}

for (const plot of all(".plot")) {
  const picks = JSON.parse(plot.dataset.picks);
  plot.onpointermove = (event) => showTooltip(pickAt(plot, picks, event).label, event);
  plot.onpointerleave = () => (tooltip.hidden = true);
  plot.onclick = (event) => {
    const { address, column } = pickAt(plot, picks, event);
    showCursor(plot, column);
    tooltip.hidden = true;
    if (address) go(address);
  };
}

visit(location.hash);
