// Lays out a control-flow graph in layers, from the top down.

const BOX = { width: 68, height: 28, gap: 12, pitch: 58, lane: 4 };

// The nodes in reverse postorder, in which only edges that close a loop go backwards.
function flowOrder(nodes) {
  const order = [], seen = new Set();
  const visit = node => {
    if (seen.has(node)) return;
    seen.add(node);
    node.successors.forEach(visit);
    order.push(node);
  };
  nodes.forEach(visit);
  return order.reverse();
}

// Gives each edge a route through every layer between its ends, so that it crosses no box.
function makeLayers(nodes, edges) {
  nodes.forEach(node => Object.assign(node, { successors: [], layer: 0, width: BOX.width }));
  edges.forEach(edge => edge.from.successors.push(edge.to));
  const order = flowOrder(nodes), layers = [];
  order.forEach((node, rank) => Object.assign(node, { rank, above: [], below: [] }));
  for (const node of order) {
    (layers[node.layer] ??= []).push(node);
    for (const next of node.successors)
      if (next.rank > node.rank) next.layer = Math.max(next.layer, node.layer + 1);
  }
  for (const edge of edges) {
    edge.back = edge.to.rank <= edge.from.rank;
    const [top, bottom] = edge.back ? [edge.to, edge.from] : [edge.from, edge.to];
    edge.route = [top];
    for (let layer = top.layer + 1; layer <= bottom.layer; layer++) {
      const stop = layer < bottom.layer ? { layer, width: BOX.lane, above: [], below: [] } : bottom;
      if (stop !== bottom) (layers[layer] ??= []).push(stop);
      stop.above.push(edge.route.at(-1));
      edge.route.at(-1).below.push(stop);
      edge.route.push(stop);
    }
  }
  return layers.filter(Boolean);
}

// Moves a layer's nodes as near to their neighbours on one side as their widths allow.
function alignLayer(layer, side) {
  const mean = values => values.reduce((sum, value) => sum + value, 0) / values.length;
  for (const node of layer)
    node.wish = node[side].length ? mean(node[side].map(other => other.x)) : node.x ?? 0;
  layer.sort((a, b) => a.wish - b.wish);
  let free = -Infinity;
  for (const node of layer) {
    node.x = Math.max(node.wish, free + node.width / 2);
    free = node.x + node.width / 2 + BOX.gap;
  }
  const drift = mean(layer.map(node => node.x - node.wish));
  layer.forEach(node => (node.x -= drift));
}

function pathOf({ route, back }) {
  const half = stop => (stop.width === BOX.width ? BOX.height / 2 : 0), shift = back ? 16 : 0;
  const x = stop => stop.x + (half(stop) ? shift : 0), [first] = route;
  if (route.length === 1) return `M${first.x + BOX.width / 2},${first.y + 7}c20,8 20,-22 0,-14`;
  return route.slice(1).reduce((path, stop, i) => {
    const start = route[i].y + BOX.height / 2, end = stop.y - BOX.height / 2;
    const middle = (start + end) / 2;
    return `${path}V${start}C${x(route[i])},${middle} ${x(stop)},${middle} ${x(stop)},${end}`;
  }, `M${x(first)},${first.y + BOX.height / 2}`);
}

// Sets each node's centre (x, y) and each edge's `path`, `route` and `back`. Returns the size.
function layOut(nodes, edges) {
  const layers = makeLayers(nodes, edges), stops = layers.flat(), margin = 24;
  for (const side of ["above", "below", "above"])
    (side === "above" ? layers : [...layers].reverse()).forEach(layer => alignLayer(layer, side));
  const left = stops.reduce((least, stop) => Math.min(least, stop.x - stop.width / 2), Infinity);
  let width = 0, height = 0;
  for (const stop of stops) {
    stop.x += margin - left;
    stop.y = margin + stop.layer * BOX.pitch;
    width = Math.max(width, stop.x + stop.width / 2 + margin);
    height = Math.max(height, stop.y + margin);
  }
  edges.forEach(edge => (edge.path = pathOf(edge)));
  return { width, height };
}
