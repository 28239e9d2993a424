// Shows what the address names. Only the parts that changed are drawn again, so the focus stays.

// #f=RANK&i=INSTANCE&line=OFFSET&tab=NAME&q=FILTER. Browsers limit how often a page may change its
// address, so the location follows a moment later.
let address, pendingWrite;
const ADDRESS_DELAY = 100;

function amendAddress(changes) {
  for (const [name, value] of Object.entries(changes))
    if (value == null || value === "") address.delete(name);
    else address.set(name, value);
}

function writeAddress() {
  clearTimeout(pendingWrite);
  history.replaceState(null, "", `#${address}`);
}

function go(changes) {
  amendAddress(changes);
  showAddress();
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(writeAddress, ADDRESS_DELAY);
}

// A link names only a function and a line. The list stays, and goes into the address.
function readAddress() {
  address = new URLSearchParams(location.hash.slice(1));
  if (!Object.hasOwn(listMakers, address.get("tab")))
    amendAddress({ tab: shown.tab, q: address.get("q") ?? shown.filter });
  showAddress();
  writeAddress();
}

function instanceName({ callers }) {
  const chain = callers.map(caller => `${caller.name}:${lineName(caller, caller.offset)}`);
  return chain.length ? `inlined in ${chain.join(" in ")}` : "not inlined";
}

function drawHeading(symbol, counts) {
  const { instances, instanceCount } = symbol.detail ?? {};
  const change = data.changes?.rows.find(row => listed(row) === symbol);
  const facts = [
    placeName(symbol), `${percent(counts.samples, data.samples)} of all counts`,
    change && `${percent(change.before, 100)} in ${data.changes.title}`,
    `entered ${brief(counts.entries)} times`, instanceCount === 1 && instanceName(instances[0]),
  ];
  const choice = instanceCount > 1 && html("select", {
    id: "instance", "aria-label": "Instance",
    change: event => go({ i: event.target.value }),
  }, html("option", { value: "" }, `All ${instanceCount} instances together`),
     instances.map((instance, i) =>
       html("option", { value: i, selected: instance === counts ? "" : null },
            `${percent(instance.samples, symbol.samples)} ${instanceName(instance)}`)));
  return html("div", { class: "heading" }, html("h2", { id: "name", tabindex: 0 }, symbol.name),
    html("div", { class: "faint" }, facts.filter(Boolean).join(" · ")), choice,
    symbol.detail ? sourceNotice(symbol) : note("This function is too cold for the page to hold its lines."));
}

function drawFunction(symbol, counts) {
  const { detail } = symbol, focused = document.activeElement, hadFocus = byId("detail").contains(focused);
  byId("detail").replaceChildren(drawHeading(symbol, counts), detail ? drawSource(symbol, counts) : "",
    detail?.shape ? drawGraph(symbol, counts) : "");
  centreGraph();
  if (hadFocus) ((focused.id === "instance" && byId("instance")) || byId("name")).focus();
}

const shown = { tab: "Functions", filter: "" };

function showLists(tab, filter, symbol) {
  if (tab !== shown.tab || filter !== shown.filter || !lists[tab]) drawList(tab, filter);
  Object.assign(shown, { tab, filter });
  if (byId("filter").value !== filter) byId("filter").value = filter;
  for (const button of byId("tabs").children)
    button.setAttribute("aria-pressed", button.textContent === tab);
  for (const row of byId("list").children)
    row.setAttribute("aria-current", row.getAttribute("href") === `#f=${symbol?.rank}`);
}

function showAddress() {
  const symbol = data.functions[Number(address.get("f"))] ?? data.functions[0];
  showLists(address.get("tab"), address.get("q") ?? "", symbol);
  if (!symbol) return;
  const { detail } = symbol;
  const instance = detail?.instanceCount > 1 && detail.instances[Number(address.get("i") ?? -1)];
  const counts = instance || (detail?.sum ?? symbol);
  const isNew = counts !== shown.counts, hasMoved = isNew || address.get("line") !== shown.line;
  Object.assign(shown, { counts, line: address.get("line") });
  if (isNew) drawFunction(symbol, counts);
  const line = markLine(shown.line);
  if (hasMoved && line && !line.contains(document.activeElement)) reveal(line);
}

// In a narrow window the page scrolls too, which would take the focused part out of sight.
function reveal(line) {
  const { scrollX, scrollY } = window;
  line.scrollIntoView({ block: "center" });
  scrollTo(scrollX, scrollY);
}

const showTab = tab => go({ tab, q: null });

document.title = `${data.title} · sprof report`;
byId("overview").append([
  data.title, `${data.sizes.functions} functions`, `total count ${brief(data.samples)}`,
  data.changes && `${percent(data.changes.overlap, 100)} overlap with ${data.changes.title}`,
].filter(Boolean).join(" · "));
for (const [fate, share] of Object.entries(data.verdict?.samples ?? {}))
  byId("fates").append(html("button", {
    class: `fate ${fate}`, click: () => showTab("Build"),
    title: `Of the samples; ${percent(data.verdict.records[fate], 100)} of the records`,
  }, `${percent(share, 100)} ${fate}`));
byId("tabs").append(...Object.keys(listMakers).map(name => html("button", { click: () => showTab(name) }, name)));
fill(byId("filter"), {
  input: ({ target }) => go({ q: target.value }),
  keydown: ({ key }) => key === "Enter" && byId("list").querySelector("a")?.click(),
}, []);
byId("list").addEventListener("keydown", stepByKey);
// Back must return to what was on show when a link was followed.
addEventListener("click", event => event.target.closest("a") && writeAddress());
addEventListener("hashchange", readAddress);
readAddress();
