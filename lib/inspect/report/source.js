// One function's source, with its counts and tags.

const CHUNK_LINES = 100, MAX_DECISIONS = 6;

// GCC may have turned a condition round, so a tag says where control goes, and not what was true.
function branchTags(symbol, counts) {
  const { shape } = symbol.detail, arms = shape.blocks.map(() => []);
  for (const edge of edgesOf(shape, counts)) arms[edge.from].push(edge);
  const destination = (block, origin) => {
    for (let steps = 0; steps < 10 && shape.blocks[block].length === 1 && arms[block].length; steps++)
      block = arms[block][0].to;
    const [offset, hasCode] = shape.blocks[block];
    if (hasCode == null) return "the end";
    if (offset !== origin) return `line ${lineName(symbol, offset)}`;
    return shape.columns[block] ? `column ${shape.columns[block]}` : "one arm";
  };
  return arms.filter(edges => edges.some(edge => edge.share)).flatMap(edges => {
    const offset = shape.blocks[edges[0].from].at(-1);
    const words = edges.filter(edge => edge.count).sort((a, b) => b.count - a.count)
      .map(edge => `${edge.share} ${edge.kind === "throw" ? "throw" : `to ${destination(edge.to, offset)}`}`);
    if (words.length === 1 && /column|arm/.test(words[0])) return [];
    const title = words.slice(0, 30).join("\n");
    return [[offset, html("span", { class: "tag branch", title }, words.slice(0, 3).join(", "))]];
  });
}

function callTags(counts) {
  return [...counts.calls].sort((a, b) => b.count - a.count).map(({ offset, callee, count, inlined }) => {
    const href = linkTo(callee), title = `${count} ${inlined ? "inlined calls" : "calls"} of ${callee.name}`;
    return [offset, html(href ? "a" : "span", {
      class: inlined ? "tag call inlined" : "tag call", href, title, tabindex: href && -1,
    }, `${brief(count)} ${inlined ? "inlined" : "calls"}: ${callee.name || "(indirect)"}`)];
  });
}

// By offset. A line counts as much as the hottest block that has code on it.
function annotate(symbol, counts) {
  const { shape, source, decisions = [] } = symbol.detail, lines = new Map();
  const at = offset => lines.get(offset) ?? lines.set(offset, { tags: [], decisions: [] }).get(offset);
  const raise = (offset, count) => (at(offset).count = Math.max(at(offset).count ?? 0, count));
  source?.lines.forEach((text, i) => (at(source.first + i - source.line).text = text));
  counts.lines?.forEach(([offset, count]) => raise(offset, count));
  shape?.blocks.forEach((offsets, block) =>
    offsets.slice(block ? 1 : 0).forEach(offset => raise(offset, counts.blocks[block])));
  for (const [offset, tag] of [...(shape ? branchTags(symbol, counts) : []), ...callTags(counts)])
    at(offset).tags.push(tag);
  for (const [offset, kind, text] of decisions)
    if (lines.get(offset)?.count && at(offset).decisions.length < MAX_DECISIONS)
      at(offset).decisions.push(html("span", { class: `decision ${kind}` },
        `Build: ${kind === "inlined" ? "inlined " : ""}${text}`));
  return [...lines].sort(([a], [b]) => a - b);
}

function sourceNotice(symbol) {
  const { source } = symbol.detail;
  if (!source)
    return note(symbol.file && symbol.line
      ? `${symbol.file} was not found. Name its folder with --source.`
      : "The profile does not say where this function's source is.");
  if (source.changed == null)
    return source.line !== symbol.line &&
      note(`This function has moved from line ${symbol.line} since it was profiled.`);
  return html("p", { class: "note warning" },
    `${symbol.file} has changed since it was profiled, or this function includes another file. ` +
    `From line ${lineName(symbol, Math.max(source.changed, 0))} on, its counts are shown without text.`);
}

const selectLine = offset => go({ line: offset });

function drawSource(symbol, counts) {
  const lines = annotate(symbol, counts), most = largest(lines.map(([, line]) => line.count ?? 0));
  const rows = lines.map(([offset, { count, text, tags, decisions }]) =>
    html("div", {
      id: `line${offset}`, class: count === 0 ? "idle" : count === most ? "heat hottest" : "heat",
      style: heat(count, most), "data-item": offset, tabindex: -1,
      click: event => event.target.href || selectLine(offset),
    }, html("span", { class: "count", title: count }, count == null ? "" : brief(count)),
       html("span", { class: "number" }, lineName(symbol, offset)),
       html("span", { class: "text" }, text, tags, decisions)));
  // The browser lays out only the chunks that are in sight.
  const chunks = [];
  for (let start = 0; start < rows.length; start += CHUNK_LINES) {
    const chunk = rows.slice(start, start + CHUNK_LINES);
    chunks.push(html("div", { class: "chunk", style: `--lines:${chunk.length}` }, chunk));
  }
  const keydown = event => {
    const next = stepByKey(event);
    if (next) selectLine(next.dataset.item);
  };
  return html("section", { class: "source", "aria-label": "Source", keydown }, chunks);
}

// The Tab key reaches one line, and the links on it. Returns that line.
function markLine(offset) {
  const source = document.querySelector(".source"), selected = byId(`line${offset}`);
  if (!source) return null;
  const line = selected ?? source.querySelector(".hottest") ?? source.querySelector("[data-item]");
  source.querySelector("[aria-current]")?.removeAttribute("aria-current");
  selected?.setAttribute("aria-current", "true");
  source.querySelectorAll("a[tabindex='0']").forEach(link => (link.tabIndex = -1));
  line?.querySelectorAll("a").forEach(link => (link.tabIndex = 0));
  makeStop(source, line);
  return line;
}
