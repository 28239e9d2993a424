// Draws the report from its data. Text only ever enters the page as text nodes and attributes.
// The address says what is shown: #f=RANK&i=INSTANCE&line=OFFSET&tab=NAME.

const MAX_ROWS = 200, MAX_BLOCKS = 120, MAX_EDGES = 300, CHUNK_LINES = 100;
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
const lineName = (symbol, offset) =>
  symbol.line ? `${symbol.line + offset}` : `${offset < 0 ? "" : "+"}${offset}`;
const placeName = (symbol, offset) =>
  [symbol.file, symbol.line || offset != null ? lineName(symbol, offset ?? 0) : ""]
    .filter(Boolean).join(":");

const namesakes = new Map();
data.functions.forEach((symbol, rank) => {
  symbol.rank = rank;
  if (!namesakes.has(symbol.name)) namesakes.set(symbol.name, []);
  namesakes.get(symbol.name).push(symbol);
});

// The address of a function, if the page has its details and no twin could be meant.
function linkTo({ name, file, line }, offset) {
  let found = namesakes.get(name) ?? [];
  if (found.length > 1) found = found.filter(other => other.file === file);
  if (found.length > 1) found = found.filter(other => other.line === line);
  if (found.length !== 1 || !found[0].detail) return null;
  return `#f=${found[0].rank}${offset == null ? "" : `&line=${offset}`}`;
}

// The lists.

const lists = {
  Functions: {
    size: data.sizes.functions,
    rows: data.functions.map(symbol => ({
      weight: symbol.samples, figure: percent(symbol.samples, data.samples), name: symbol.name,
      place: placeName(symbol), link: symbol.detail && `#f=${symbol.rank}`,
    })),
  },
  Calls: {
    size: data.sizes.calls,
    rows: data.calls.map(call => ({
      weight: call.count, figure: brief(call.count), name: call.callee || "(indirect)",
      place: `from ${call.caller.name}, ${placeName(call.caller, call.offset)}`,
      link: linkTo(call.caller, call.offset),
    })),
  },
  Variables: {
    size: data.sizes.variables,
    rows: data.variables.map(({ name, count }) => ({
      weight: count, figure: brief(count), name, place: "uses",
    })),
  },
};
if (data.time.length)
  lists.Time = {
    rows: data.time.map(row => ({
      weight: row.percent, figure: percent(row.percent, 100), name: row.title,
      place: row.remedy ? `Advice: ${row.remedy}.` : "", wraps: true,
    })),
  };
if (data.verdict)
  lists.Build = {
    empty: "Every sample was matched.",
    advice: data.verdict.samples.dropped > 0 && data.verdict.advice,
    rows: data.verdict.bodies.map(body => {
      const { recovered, dropped } = body.samples, share = part => percent(part, data.verdict.total);
      return {
        weight: recovered + dropped, figure: share(recovered + dropped), name: body.name,
        place: `${share(recovered)} recovered, ${share(dropped)} dropped: ${body.reason}`,
        wraps: true, link: linkTo(body),
      };
    }),
  };

let currentList = "Functions", currentRank = 0;

function showList() {
  byId("tabs").replaceChildren(...Object.keys(lists).map(name =>
    html("button", {
      class: name === currentList ? "current" : null,
      click: () => { currentList = name; showList(); },
    }, name)));
  const { rows, size = rows.length, empty = "None.", advice } = lists[currentList];
  const sought = byId("filter").value.toLowerCase(), most = largest(rows.map(row => row.weight));
  const found = rows.filter(row => `${row.name} ${row.place}`.toLowerCase().includes(sought));
  const shown = found.slice(0, MAX_ROWS).map(row =>
    html(row.link ? "a" : "div", {
      class: row.link === `#f=${currentRank}` ? "row current" : "row", href: row.link,
      title: `${row.name}\n${row.place}`, style: `--bar:${percent(row.weight, most)}`,
    }, html("b", {}, row.figure), html("span", {}, row.name),
       html("span", { class: row.wraps ? "faint reason" : "faint" }, row.place)));
  if (shown.length < size) shown.push(note(`${shown.length} of ${size} shown.`));
  if (!size) shown.push(note(empty));
  byId("list").replaceChildren(...(advice ? [note(`Largest loss: ${advice}.`)] : []), ...shown);
}

// One function. A block is a list of offsets: that of its key, then those of its lines in order.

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

function branchTags(symbol, counts) {
  const { shape } = symbol.detail, arms = new Map();
  for (const edge of edgesOf(shape, counts).filter(edge => edge.share)) {
    if (!arms.has(edge.from)) arms.set(edge.from, []);
    arms.get(edge.from).push(edge);
  }
  return [...arms].map(([block, edges]) => {
    const yes = edges.find(edge => edge.kind === "true");
    const words = (yes ? [yes] : edges.filter(edge => edge.count).sort((a, b) => b.count - a.count))
      .map(edge => `${edge.share} ${edge.kind || `to ${lineName(symbol, shape.blocks[edge.to][0])}`}`);
    const title = words.slice(0, 30).join("\n");
    return [shape.blocks[block].at(-1), html("span", { class: "tag", title }, words.slice(0, 3).join(", "))];
  });
}

function callTags(counts) {
  return [...counts.calls].sort((a, b) => b.count - a.count).map(({ offset, callee, count, inlined }) => [
    offset,
    html("a", { class: inlined ? "tag inlined" : "tag", href: linkTo(callee), title: callee.name },
         `${brief(count)} ${inlined ? "inlined" : "calls"}: ${callee.name}`),
  ]);
}

// By offset. A line counts as much as the hottest block that has code on it.
function annotate(symbol, counts) {
  const { shape, source } = symbol.detail, lines = new Map();
  const at = offset => lines.get(offset) ?? lines.set(offset, { tags: [] }).get(offset);
  const raise = (offset, count) => (at(offset).count = Math.max(at(offset).count ?? 0, count));
  source?.lines.forEach((text, i) => (at(source.first + i - symbol.line).text = text));
  counts.lines?.forEach(([offset, count]) => raise(offset, count));
  shape?.blocks.forEach((offsets, block) =>
    offsets.slice(block ? 1 : 0).forEach(offset => raise(offset, counts.blocks[block])));
  for (const [offset, tag] of [...(shape ? branchTags(symbol, counts) : []), ...callTags(counts)])
    at(offset).tags.push(tag);
  return [...lines].sort(([a], [b]) => a - b);
}

function drawSource(symbol, counts) {
  const lines = annotate(symbol, counts), most = largest(lines.map(([, line]) => line.count ?? 0));
  const rows = lines.map(([offset, { count, text, tags }]) =>
    html("div", {
      id: `line${offset}`, class: count === 0 ? "idle" : count === most ? "heat hottest" : "heat",
      style: heat(count, most),
    }, html("span", { class: "count", title: count }, count == null ? "" : brief(count)),
       html("span", { class: "number" }, lineName(symbol, offset)),
       html("span", { class: "text" }, text, tags)));
  // The browser lays out only the chunks that are in sight.
  const chunks = [];
  for (let start = 0; start < rows.length; start += CHUNK_LINES) {
    const chunk = rows.slice(start, start + CHUNK_LINES);
    chunks.push(html("div", { class: "chunk", style: `--lines:${chunk.length}` }, chunk));
  }
  const lack = symbol.file && symbol.line
    ? `This function was not found in ${symbol.file}. Name its folder with --source.`
    : "The profile does not say where this function's source is.";
  return html("div", { class: "source" }, !symbol.detail.source && note(lack), chunks);
}

function goToLine(offset) {
  document.querySelector(".source .current")?.classList.remove("current");
  byId(`line${offset}`)?.classList.add("current");
  byId(`line${offset}`)?.scrollIntoView({ block: "center" });
}

function drawEdge(edge, most) {
  return svg("path", {
    d: edge.path, class: edge.back ? "back" : edge.kind,
    "stroke-width": 0.7 + 3.3 * Math.sqrt(edge.count / most),
  }, svg("title", {}, `${edge.count} ${edge.kind}`));
}

function drawShare({ route, share }) {
  const [from, next] = route;
  return svg("text", {
    class: "share", x: from.x + 0.7 * (next.x - from.x), y: from.y + BOX.pitch / 2 + 7,
  }, share);
}

function drawBlock(symbol, { block, count, x, y }, most) {
  const [offset] = symbol.detail.shape.blocks[block];
  const box = { x: -BOX.width / 2, y: -BOX.height / 2, width: BOX.width, height: BOX.height, rx: 4 };
  return svg("g", { transform: `translate(${x},${y})`, click: () => goToLine(offset) },
    svg("rect", box), svg("rect", { ...box, class: "heat", style: heat(count, most) }),
    svg("text", { y: -2 }, block ? `line ${lineName(symbol, offset)}` : "entry"),
    svg("text", { y: 10, "font-weight": 600 }, brief(count)));
}

function drawGraph(symbol, counts) {
  const hottest = (items, limit) =>
    items.filter(item => item.count).sort((a, b) => b.count - a.count).slice(0, limit);
  const all = counts.blocks.map((count, block) => ({ block, count }));
  const nodes = hottest(all, MAX_BLOCKS).sort((a, b) => a.block - b.block), shown = new Set(nodes);
  const edges = hottest(edgesOf(symbol.detail.shape, counts)
    .map(edge => ({ ...edge, from: all[edge.from], to: all[edge.to] }))
    .filter(edge => shown.has(edge.from) && shown.has(edge.to)), MAX_EDGES);
  const most = largest(counts.blocks), size = layOut(nodes, edges);
  return html("div", { class: "graph" },
    note(nodes.length < all.length ? `The ${nodes.length} hottest of ${all.length} blocks.` : "All blocks."),
    svg("svg", { ...size, role: "img", "aria-label": "Control-flow graph" },
      edges.map(edge => drawEdge(edge, most)),
      edges.filter(edge => edge.share && !edge.back).map(drawShare),
      nodes.map(node => drawBlock(symbol, node, most))));
}

function instanceName({ callers }) {
  const chain = callers.map(caller => `${caller.name}:${lineName(caller, caller.offset)}`);
  return chain.length ? `inlined in ${chain.join(" in ")}` : "not inlined";
}

function drawHeading(symbol, counts) {
  const { instances, instanceCount } = symbol.detail;
  const facts = [
    placeName(symbol), `${percent(counts.samples, data.samples)} of all counts`,
    `entered ${brief(counts.entries)} times`, instanceCount === 1 && instanceName(instances[0]),
  ];
  const choice = instanceCount > 1 && html("select", {
    "aria-label": "Instance",
    change: event => (location.hash = `f=${symbol.rank}&i=${event.target.value}`),
  }, html("option", { value: -1 }, `All ${instanceCount} instances together`),
     instances.map((instance, i) =>
       html("option", { value: i, selected: instance === counts ? "" : null },
            `${percent(instance.samples, symbol.samples)} ${instanceName(instance)}`)));
  return html("div", { class: "heading" }, html("h2", {}, symbol.name),
    html("div", { class: "faint" }, facts.filter(Boolean).join(" · ")), choice);
}

function showAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const asked = data.functions[Number(address.get("f"))];
  const symbol = asked?.detail ? asked : data.functions[0];
  if (Object.hasOwn(lists, address.get("tab"))) currentList = address.get("tab");
  currentRank = symbol?.rank;
  showList();
  if (!symbol) return;
  const { detail } = symbol;
  const counts =
    (detail.instanceCount > 1 && detail.instances[Number(address.get("i") ?? -1)]) || detail.sum;
  byId("detail").replaceChildren(drawHeading(symbol, counts), drawSource(symbol, counts),
    detail.shape ? drawGraph(symbol, counts) : "");
  const graph = document.querySelector(".graph"), top = graph?.querySelector("g");
  if (top)
    graph.scrollLeft = top.getBoundingClientRect().x - graph.getBoundingClientRect().x -
      (graph.clientWidth - BOX.width) / 2;
  if (address.has("line")) goToLine(address.get("line"));
  else document.querySelector(".hottest")?.scrollIntoView({ block: "center" });
}

document.title = `${data.title} · sprof report`;
byId("overview").append(
  `${data.title} · ${data.sizes.functions} functions · total count ${brief(data.samples)}`);
for (const [fate, share] of Object.entries(data.verdict?.samples ?? {}))
  byId("fates").append(html("a", {
    class: `fate ${fate}`, href: "#tab=Build",
    title: `Of the samples; ${percent(data.verdict.records[fate], 100)} of the records`,
  }, `${percent(share, 100)} ${fate}`));
byId("filter").addEventListener("input", showList);
addEventListener("hashchange", showAddress);
showAddress();
