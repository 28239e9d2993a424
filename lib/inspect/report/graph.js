// One function's control-flow graph.

const MAX_BLOCKS = 120, MAX_EDGES = 300;

function drawEdge(edge, most) {
  return svg("path", {
    d: edge.path, class: edge.back ? "back" : edge.kind,
    "stroke-width": 1 + 3 * Math.sqrt(edge.count / most),
  }, svg("title", {}, `${edge.count}`));
}

function drawShare({ route, share }) {
  const [from, next] = route;
  return svg("text", {
    class: "share", x: from.x + 0.7 * (next.x - from.x), y: from.y + BOX.pitch / 2 + 7,
  }, share);
}

// Down and up follow the hottest edge; left and right go through all blocks.
function neighbour(node, key, nodes, edges) {
  const at = nodes.indexOf(node), links = edges.filter(edge => edge.from !== edge.to);
  return {
    ArrowDown: links.find(edge => edge.from === node)?.to,
    ArrowUp: links.find(edge => edge.to === node && !edge.back)?.from,
    ArrowLeft: nodes[at - 1], ArrowRight: nodes[at + 1], Home: nodes[0], End: nodes.at(-1),
  }[key];
}

function drawBlock(node, nodes, edges, most) {
  const { count, x, y, name, offset } = node;
  const box = { x: -BOX.width / 2, y: -BOX.height / 2, width: BOX.width, height: BOX.height, rx: 4 };
  const ways = edges.filter(edge => edge.from === node)
    .map(edge => `; ${edge.share ?? "then"} ${edge.back ? "back " : ""}to ${edge.to.name}`);
  const show = () => {
    selectLine(offset);
    markLine(offset)?.scrollIntoView({ block: "center" });
  };
  const keydown = event => {
    const next = neighbour(node, event.key, nodes, edges)?.element;
    if (next) {
      makeStop(next.ownerSVGElement, next);
      next.focus();
    } else if (event.key === "Enter" || event.key === " ") {
      show();
      markLine(offset)?.focus();
    } else return;
    event.preventDefault();
  };
  return (node.element = svg("g", {
    transform: `translate(${x},${y})`, role: "button", "data-item": "", tabindex: node === nodes[0] ? 0 : -1,
    "aria-label": `${name} ${brief(count)}${ways.join("")}`, click: show, keydown,
  }, svg("rect", box), svg("rect", { ...box, class: "heat", style: heat(count, most) }),
     svg("text", { y: -2 }, name), svg("text", { y: 10, "font-weight": 600 }, brief(count))));
}

function drawGraph(symbol, counts) {
  const hottest = (items, limit) =>
    items.filter(item => item.count).sort((a, b) => b.count - a.count).slice(0, limit);
  const all = counts.blocks.map((count, block) => {
    const [offset] = symbol.detail.shape.blocks[block];
    return { block, count, offset, name: block ? `line ${lineName(symbol, offset)}` : "entry" };
  });
  const nodes = hottest(all, MAX_BLOCKS).sort((a, b) => a.block - b.block), shown = new Set(nodes);
  const edges = hottest(edgesOf(symbol.detail.shape, counts)
    .map(edge => ({ ...edge, from: all[edge.from], to: all[edge.to] }))
    .filter(edge => shown.has(edge.from) && shown.has(edge.to)), MAX_EDGES);
  const most = largest(counts.blocks), size = layOut(nodes, edges);
  const extent = nodes.length < all.length ? `The ${nodes.length} hottest of ${all.length} blocks.` : "All blocks.";
  return html("section", { class: "graph", "aria-label": "Control-flow graph" },
    note(`${extent} Arrow keys move, and Enter goes to the line.`),
    svg("svg", { ...size, role: "group", "aria-label": "Blocks" },
      svg("g", { "aria-hidden": "true" }, edges.map(edge => drawEdge(edge, most)),
        edges.filter(edge => edge.share && !edge.back).map(drawShare)),
      nodes.map(node => drawBlock(node, nodes, edges, most))));
}

function centreGraph() {
  const graph = document.querySelector(".graph"), top = graph?.querySelector("[data-item]");
  if (top)
    graph.scrollLeft = top.getBoundingClientRect().x - graph.getBoundingClientRect().x -
      (graph.clientWidth - BOX.width) / 2;
}
