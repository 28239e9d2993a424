// The lists beside the function, and their filter.

const MAX_ROWS = 200;
const signed = points => `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(1)}`;

function changeList(sign) {
  const { title, rows } = data.changes;
  return () => ({
    empty: `Nothing, since ${title}.`,
    heading: `In points of all counts, since ${title}.`,
    rows: rows.filter(row => sign * (row.after - row.before) > 0).map(row => ({
      weight: Math.abs(row.after - row.before), figure: signed(row.after - row.before), name: row.name,
      place: `${percent(row.before, 100)} → ${percent(row.after, 100)}; most at ${placeName(row, row.offset)}, ` +
        `${percent(row.placeBefore, 100)} → ${percent(row.placeAfter, 100)}`,
      wraps: true, link: linkTo(row, row.offset),
    })).sort((a, b) => b.weight - a.weight),
  });
}

// Each is made when it is first shown.
const listMakers = {
  Functions: () => ({
    rows: data.functions.map(symbol => ({
      weight: symbol.samples, figure: percent(symbol.samples, data.samples), name: symbol.name,
      place: placeName(symbol), link: `#f=${symbol.rank}`,
    })),
  }),
  Calls: () => ({
    size: data.sizes.calls,
    rows: data.calls.map(call => ({
      weight: call.count, figure: brief(call.count), name: call.callee || "(indirect)",
      place: `from ${call.caller.name}, ${placeName(call.caller, call.offset)}`,
      link: linkTo(call.caller, call.offset),
    })),
  }),
  Variables: () => ({
    size: data.sizes.variables,
    rows: data.variables.map(({ name, count }) => ({
      weight: count, figure: brief(count), name, place: "uses",
    })),
  }),
};
if (data.time.length)
  listMakers.Time = () => ({
    rows: data.time.map(row => ({
      weight: row.percent, figure: percent(row.percent, 100), name: row.title,
      place: row.remedy ? `Advice: ${row.remedy}.` : "", wraps: true,
    })),
  });
if (data.verdict)
  listMakers.Build = () => ({
    empty: "Every sample was matched.",
    heading: data.verdict.samples.dropped > 0 && `Largest loss: ${data.verdict.advice}.`,
    rows: data.verdict.bodies.map(body => {
      const { recovered, dropped } = body.samples, share = part => percent(part, data.verdict.total);
      return {
        weight: recovered + dropped, figure: share(recovered + dropped), name: body.name,
        place: `${share(recovered)} recovered, ${share(dropped)} dropped: ${body.reason}`,
        wraps: true, link: linkTo(body),
      };
    }),
  });
if (data.changes) Object.assign(listMakers, { Grew: changeList(1), Shrank: changeList(-1) });
const lists = {};

// A C++ name without its template arguments and parameters, which hold many other names.
function plainName(name) {
  let plain = "", depth = 0;
  for (const [piece] of name.matchAll(/operator ?(?:\(\)|[-+*/%^&|~!=<>]+)|[<>()]|[^<>()o]+|o/g))
    if (piece === "<" || piece === "(") depth++;
    else if (piece === ">" || piece === ")") depth--;
    else if (!depth) plain += piece;
  return plain.replace(/ const$| ?\[[^\]]+\]/g, "").trim();
}

// How far a row is from what was typed; 0 if it is not meant at all.
function distance(row, sought, plainSought) {
  const name = (row.lowerName ??= row.name.toLowerCase());
  if (name === sought) return 1;
  const plain = (row.plainName ??= plainName(name));
  if (sought !== plainSought && name.includes(sought)) return 2;
  if (plainSought && plain.endsWith(plainSought) && /(^|[: ])$/.test(plain.slice(0, -plainSought.length)))
    return 3;
  if (plainSought && plain.includes(plainSought)) return 4;
  return `${name} ${row.place.toLowerCase()}`.includes(sought) ? 5 : 0;
}

function matching(rows, text) {
  const sought = text.trim().toLowerCase(), plainSought = plainName(sought);
  if (!sought) return rows;
  return rows.map(row => [distance(row, sought, plainSought), row]).filter(([far]) => far)
    .sort(([a], [b]) => a - b).map(([, row]) => row);
}

function drawList(name, filter) {
  const { rows, size = rows.length, empty = "None.", heading } = (lists[name] ??= listMakers[name]());
  const found = matching(rows, filter), most = largest(rows.map(row => row.weight));
  const shown = found.slice(0, MAX_ROWS).map((row, i) =>
    html(row.link ? "a" : "div", {
      class: "row", href: row.link, "data-item": "", tabindex: i ? -1 : 0,
      title: `${row.name}\n${row.place}`, style: `--bar:${percent(row.weight, most)}`,
    }, html("b", {}, row.figure), html("span", {}, row.name),
       html("span", { class: row.wraps ? "faint reason" : "faint" }, row.place)));
  const extent = !size ? empty : shown.length < size && `${shown.length} of ${size} shown.`;
  byId("found").textContent = [heading, extent].filter(Boolean).join(" ");
  byId("list").replaceChildren(...shown);
}
