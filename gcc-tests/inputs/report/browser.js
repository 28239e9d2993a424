// Appended to a report, this tries it as a user would, and leaves its verdicts in the page.

const verdicts = [];
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const settle = () => new Promise(resolve => setTimeout(resolve, 2 * ADDRESS_DELAY));
const located = () => new URLSearchParams(location.hash.slice(1));

function expect(title, actual, expected) {
  const [a, b] = [actual, expected].map(value => JSON.stringify(value));
  verdicts.push(a === b ? `PASS: ${title}` : `got ${a}, not ${b}\nFAIL: ${title}`);
}

async function click(node) {
  node.focus();
  node.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
  await settle();
}

async function press(key) {
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
  await settle();
}

async function type(text) {
  byId("filter").focus();
  byId("filter").value = text;
  byId("filter").dispatchEvent(new Event("input"));
  await settle();
}

const openTab = name => click(all("#tabs button").find(button => button.textContent === name));
const rows = () => all(".row").map(row => [...row.children].map(part => part.textContent));
const title = () => byId("name").textContent;
const lineNumbered = number => all(".source [data-item]").find(line => line.children[1].textContent == number);

async function open(name) {
  await openTab("Functions");
  await type(name);
  await press("Enter");
  await type("");
}

async function tryFigures() {
  const entries = { seldom: "100", note: "1.25K", choose: "1K", down: "51", main: "1" };
  for (const [name, count] of Object.entries(entries)) {
    await open(name);
    const stated = [], drawn = [];
    for (const line of all(".source [data-item]")) {
      const [, comment] = line.children[2].firstChild?.textContent.match(/\/\* (\d.*) \*\//) ?? [];
      const tags = all(".branch", line).map(tag => tag.textContent);
      if (comment || tags.length) {
        stated.push(comment);
        drawn.push([line.firstChild.title, ...tags].join("; "));
      }
    }
    expect(`${name}: each line's count and branch`, stated.length && drawn, stated);
    expect(`${name}: its entries, in the heading and the graph`,
      [document.querySelector(".heading").textContent.match(/entered (\S+)/)[1],
       document.querySelector(".graph [data-item] text:last-child").textContent], [count, count]);
    const share = rows().find(row => row[1] === name)[0];
    expect(`${name}: its share, there and in the list`,
      document.querySelector(".heading").textContent.includes(` ${share} of all`), true);
  }
  expect("main's calls", all(".call").map(tag => tag.textContent.replace(/ \w+:/, "")),
    ["1K note", "1K choose", "100 seldom", "250 note", "1 down"]);
  await openTab("Calls");
  await type("known.c");
  expect("the list of calls", rows().map(row => `${row[0]} ${row[1]}`),
    ["1K note", "1K choose", "250 note", "100 seldom", "50 down", "1 down"]);
  await openTab("Variables");
  expect("the list of variables", rows().filter(row => /^(sink|rare|rounds)$/.test(row[1])).map(row => row[0] + row[1]),
    ["1.55Ksink", "1.35Krare", "1.25Krounds"]);
}

async function tryAddresses() {
  await open("main");
  await openTab("Calls");
  await click(lineNumbered(38));
  expect("the address has the tab and the line", [located().get("tab"), located().get("line")], ["Calls", "4"]);
  await click(lineNumbered(37).querySelector("a"));
  expect("a link keeps the tab", [title(), located().get("tab")], ["choose", "Calls"]);
  history.back();
  for (let i = 0; i < 200 && title() !== "main"; i++) await settle();
  expect("Back returns to the line", document.querySelector(".source [aria-current] .number")?.textContent, "38");
  await click(document.querySelector(".fate"));
  expect("the verdict opens its list, and keeps the function", [title(), located().get("tab")], ["main", "Build"]);
}

async function tryLinks() {
  const links = new Set(), dead = [];
  const gather = () => all("a").forEach(link => links.add(link.getAttribute("href")));
  for (const tab of all("#tabs button")) {
    await click(tab);
    gather();
  }
  for (const link of links) {
    if (links.size >= 400 && [...links].indexOf(link) % 8) continue;
    location.hash = link;
    await settle();
    if (links.size < 400) gather();
    const asked = new URLSearchParams(link?.slice(1));
    if (title() !== data.functions[asked.get("f")]?.name ||
        (asked.has("line") && !document.querySelector(".source [aria-current]"))) dead.push(link);
  }
  expect("every link leads to its function and line", links.size > 3 && dead, []);
}

async function tryKeys() {
  await open("note");
  const block = () => document.activeElement.getAttribute("aria-label").split(";")[0];
  expect("the graph is one stop for the Tab key", all(".graph [tabindex='0']").length, 1);
  document.querySelector(".graph [tabindex='0']").focus();
  await press("ArrowDown");
  await press("ArrowRight");
  expect("arrows move through it", block(), "line 16 500");
  await press("Enter");
  expect("Enter goes to the line", document.activeElement === lineNumbered(16), true);
  await press("ArrowDown");
  expect("arrows select lines", located().get("line"), "3");
  byId("instance").focus();
  byId("instance").value = "1";
  byId("instance").dispatchEvent(new Event("change"));
  await settle();
  expect("another instance keeps the focus", [document.activeElement.id, lineNumbered(14).firstChild.title], ["instance", "250"]);
  const row = all(".row")[2];
  await click(row);
  expect("so does another function", document.activeElement === row, true);
  await openTab("Calls");
  expect("and another list", document.activeElement.textContent, "Calls");
  await open("main");
  await click(lineNumbered(37).querySelector("a"));
  expect("a link in the source passes it to the heading", document.activeElement.id, "name");
}

// By WCAG 2. A row's bar counts as its background.
function contrastOf(node) {
  const parse = colour => [...colour.match(/[\d.]+/g).map(Number), 1].slice(0, 4);
  const over = (under, [...top]) => under.map((part, i) => part + (top[i] - part) * top[3]);
  const layers = [];
  for (let at = node; at; at = at.parentElement) {
    const { backgroundColor, backgroundImage } = getComputedStyle(at);
    layers.unshift(backgroundColor, ...(backgroundImage.match(/rgba?\([^)]*\)/) ?? []));
  }
  const box = node.closest("g[data-item]");
  if (box) layers.push(...all("rect", box).map(rect => getComputedStyle(rect).fill));
  const luminance = colour => colour.map(part => part / 255)
    .map(part => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
    .reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722, 0][i], 0.05);
  const ink = luminance(parse(getComputedStyle(node)[node instanceof SVGElement ? "fill" : "color"]));
  const paper = luminance(layers.map(parse).reduce(over, [255, 255, 255]));
  return Math.max(ink / paper, paper / ink);
}

async function tryLooks() {
  const faint = new Set();
  for (const name of ["main", "choose"]) {
    await open(name);
    for (const node of all("body *:not(script, style, title, option, noscript)"))
      if ([...node.childNodes].some(child => child.nodeType === Node.TEXT_NODE && child.data.trim()) &&
          contrastOf(node) < 4.5) faint.add(node.textContent.slice(0, 20));
  }
  expect("all text has a contrast of 4.5", [...faint], []);
  const page = document.documentElement, graph = document.querySelector(".graph");
  expect("nothing sticks out of the window", page.scrollWidth <= page.clientWidth, true);
  const last = all("[data-item]", graph).at(-1);
  last.focus();
  const { x, y, width, height } = last.getBoundingClientRect();
  expect("the graph's last block comes into sight", last.contains(document.elementFromPoint(x + width / 2, y + height / 2)), true);
}

// Every 25th function, from the hottest to the coldest.
async function tryFilter() {
  const missed = [];
  for (const { name } of data.functions.filter((_, rank) => rank % 25 === 0)) {
    await open(name);
    if (title() !== name || !document.querySelector(".source")) missed.push(name);
  }
  expect("a whole name leads to its function", missed, []);
  for (const name of ["Parcel::writeInt32", " ipcthreadstate::transact() "]) {
    await open(name);
    expect(`so does '${name}'`, title().toLowerCase().startsWith(`android::${name.trim().toLowerCase().replace("()", "")}(`), true);
  }
}

async function runTrials(...trials) {
  for (const trial of trials)
    await trial().catch(error => verdicts.push(`${error.stack}\nFAIL: ${trial.name}`));
  document.body.replaceChildren(html("pre", {}, `\n${verdicts.join("\n")}\nfinished\n`));
}
