// What the page's scripts share. Text only ever enters the page as text nodes and attributes.
"use strict";

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const note = text => html("p", { class: "note" }, text);

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const brief = count => compact.format(count);
const percent = (part, whole, digits = 1) => `${(whole ? (100 * part) / whole : 0).toFixed(digits)}%`;
const largest = values => values.reduce((a, b) => Math.max(a, b), 0);
const heat = (count, most) => `--level:${count ? 0.08 + 0.62 * Math.sqrt(count / most) : 0}`;

const namesakes = new Map();
data.functions.forEach((symbol, rank) => {
  symbol.rank = rank;
  if (!namesakes.has(symbol.name)) namesakes.set(symbol.name, []);
  namesakes.get(symbol.name).push(symbol);
});

// The function in the list, unless a twin could be meant.
function listed({ name, file, line }) {
  let found = namesakes.get(name) ?? [];
  if (file) found = found.filter(other => !other.file || other.file === file);
  if (found.length > 1) found = found.filter(other => other.line === line);
  return found.length === 1 ? found[0] : null;
}

function linkTo(symbol, offset) {
  const found = listed(symbol);
  return found && `#f=${found.rank}${offset == null ? "" : `&line=${offset}`}`;
}

// Lines are numbered as in today's source, where a function may have moved.
function lineName(symbol, offset) {
  const line = (symbol.detail ? symbol : listed(symbol))?.detail?.source?.line ?? symbol.line;
  return line ? `${line + offset}` : `${offset < 0 ? "" : "+"}${offset}`;
}

const placeName = (symbol, offset) =>
  [symbol.file, symbol.line || offset != null ? lineName(symbol, offset ?? 0) : ""]
    .filter(Boolean).join(":");

// Among many like things, only one is a stop for the Tab key, and the arrow keys reach the rest.
function makeStop(group, node) {
  group.querySelector("[data-item][tabindex='0']")?.setAttribute("tabindex", -1);
  node?.setAttribute("tabindex", 0);
}

function stepByKey(event) {
  const group = event.currentTarget, items = [...group.querySelectorAll("[data-item]")];
  const at = items.indexOf(event.target.closest("[data-item]"));
  const next = items[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: items.length - 1 }[event.key]];
  if (!next) return null;
  event.preventDefault();
  makeStop(group, next);
  next.focus();
  return next;
}

// A block is a list of offsets: the one that it is known by, then those of its lines in order.
function edgesOf(shape, counts) {
  const sums = shape.blocks.map(() => 0), fans = shape.blocks.map(() => 0);
  const edges = shape.edges.map(([from, to, kind], i) => ({ from, to, kind, count: counts.edges[i] }));
  for (const { from, kind, count } of edges) {
    sums[from] += count;
    if (kind !== "throw" || count) fans[from]++;
  }
  for (const edge of edges)
    if (fans[edge.from] > 1 && sums[edge.from]) edge.share = percent(edge.count, sums[edge.from], 0);
  return edges;
}
