// The figures under a tree: a row for each arc that deserves a look.

const TABLE_ROWS = 4;

const chanceName = ({ annotated }) => (annotated ? "Chance of no slip" : "Chance of being right");

const TITLES = [
  "Word",
  chanceName(data),
  ...(data.annotated ? ["Current", "Proposed"] : ["Arc"]),
  "Parser's own odds for each head",
];

function cellsOf(sentence, arc) {
  let chance = [percent(1 - arc.doubt)];
  if (arc.changed) chance = ["changed from ", ...described(sentence, arc.start)];
  else if (arc.decided) chance = ["kept"];
  else if (data.annotated && !arc.annotated) chance = [`proposal: ${chance}`];
  const attached = arc.annotated || arc.decided;
  const arcs = data.annotated
    ? [
      attached ? described(sentence, arc) : ["none"],
      attached && sameArc(arc, arc.proposed) ? ["the same"] : described(sentence, arc.proposed),
    ]
    : [described(sentence, arc)];
  const rivals = sentence.rivals[arc.word - 1].flatMap(([head, share], i) => [
    i ? ", " : "",
    html("span", { class: "unit" }, named(sentence, head), ` ${percent(share)}`),
  ]);
  return [[named(sentence, arc.word)], chance, ...arcs, rivals];
}

// Returns the table, and how many of the card's matching arcs it leaves out.
function drawTable(card, arcs) {
  const listed = new Set([
    ...(card.expanded ? card.matches : card.stops.slice(0, TABLE_ROWS)),
    ...arcs.filter((arc) => arc.changed).map((arc) => arc.word),
    card.selected,
  ]);
  const rows = [...listed].map((word) => html(
    "tr", { class: classes({ selected: word === card.selected }), "data-word": word },
    ...cellsOf(card.sentence, arcs[word - 1]).map((cell, i) => (
      html("td", { "data-title": TITLES[i] }, html("span", {}, ...cell))
    )),
  ));
  const header = html("tr", {}, ...TITLES.map((title) => html("th", {}, title)));
  return {
    table: html("table", {}, html("thead", {}, header), html("tbody", {}, ...rows)),
    leftOut: card.matches.filter((word) => !listed.has(word)).length,
  };
}
