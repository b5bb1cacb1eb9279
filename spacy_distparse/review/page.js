"use strict";

// Users' text reaches the document only as text nodes, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const [labelFilter, confidenceFilter, searchFilter, list, more] =
  ["label", "confidence", "search", "sentences", "more"].map((id) => document.getElementById(id));

const CARDS_AT_ONCE = 15;
const TABLE_ROWS = 4;
const LEVEL = 19; // The height that one level of nested arcs takes.
const ruler = document.createElement("canvas").getContext("2d");

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function textWidth(text, size) {
  ruler.font = `${size}px system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

function percent(share) {
  if (share > 0.995 && share < 1) return ">99%";
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

// From grey through amber to red, as in the legend.
function shade(doubt) {
  const [grey, amber, red] = [[110, 122, 135], [200, 120, 10], [200, 30, 40]];
  const [from, to, part] = doubt < 0.5 ? [grey, amber, 2 * doubt] : [amber, red, 2 * doubt - 1];
  return `rgb(${from.map((value, i) => Math.round(value + part * (to[i] - value))).join(" ")})`;
}

// The annotated arc of each word, or else the proposed one. Words are numbered from 1.
function arcsOf(sentence) {
  return sentence.forms.map((form, i) => {
    const annotated = sentence.heads[i] >= 0;
    const proposed = { head: sentence.proposedHeads[i], label: sentence.proposedLabels[i] };
    const own = annotated ? { head: sentence.heads[i], label: sentence.labels[i] } : proposed;
    return { word: i + 1, ...own, annotated, proposed, doubt: sentence.doubts[i] };
  });
}

// Give each arc a level above the shorter arcs that it overlaps. Returns the highest.
function stack(arcs, size) {
  const heights = new Array(size + 1).fill(0);
  const reach = (arc) => Math.abs(arc.head - arc.word);
  for (const arc of arcs.filter((arc) => arc.head > 0).sort((a, b) => reach(a) - reach(b))) {
    const left = Math.min(arc.head, arc.word);
    const right = left + Math.max(reach(arc), 1);
    arc.level = 1 + Math.max(...heights.slice(left, right));
    heights.fill(arc.level, left, right);
  }
  const roots = arcs.filter((arc) => arc.head === 0);
  const top = Math.max(...heights) + Math.min(roots.length, 1);
  for (const arc of roots) arc.level = top;
  return top;
}

// The centre of each word, with room for the label of an arc between neighbours.
function layOut(sentence, arcs) {
  const widths = [0, ...sentence.forms.map((form) => textWidth(form, 15))];
  const centres = [0, widths[1] / 2 + 24];
  for (let word = 2; word < widths.length; word++) {
    const labels = [arcs[word - 2], arcs[word - 1]]
      .filter((arc) => arc.head + arc.word === 2 * word - 1)
      .map((arc) => textWidth(arc.label, 11) + 26);
    const step = Math.max(46, (widths[word - 1] + widths[word]) / 2 + 16, ...labels);
    centres.push(centres[word - 1] + step);
  }
  const width = Math.ceil(centres.at(-1) + widths.at(-1) / 2 + 24);
  return { widths, width, centres: sentence.rtl ? centres.map((x) => width - x) : centres };
}

// An arrow from head to word. It leaves the line `base` upwards if `up` is 1, downwards if -1.
function drawArc(arc, centres, base, up, weight) {
  const to = centres[arc.word];
  const top = base - up * (arc.level * LEVEL + 2);
  const end = base - up * 5;
  let path = `M${to} ${top + up * 7}V${end}`;
  let middle = to;
  if (arc.head > 0) {
    const side = Math.sign(to - centres[arc.head]) || 1;
    const from = arc.head === arc.word ? to - 16 : centres[arc.head] + 7 * side;
    path = `M${from} ${base}V${top + up * 8}Q${from} ${top} ${from + 8 * side} ${top}` +
      `H${to - 8 * side}Q${to} ${top} ${to} ${top + up * 8}V${end}`;
    middle = (from + to) / 2;
  }
  return [
    svg("path", { d: path, "stroke-width": weight }),
    svg("path", { class: "tip", d: `M${to} ${base}l-4 ${-up * 8}h8z` }),
    svg("text", { x: middle, y: top + 4 }, arc.label),
  ];
}

// The tree above the words, and below them the rival heads of the selected word.
function drawTree(sentence, arcs, selected, select) {
  const { widths, width, centres } = layOut(sentence, arcs);
  const rivals = sentence.rivals[selected - 1].map(([head, share]) => (
    { word: selected, head, share, label: (head ? "" : "root ") + percent(share) }
  ));
  const base = stack(arcs, arcs.length) * LEVEL + 14;
  const height = base + 26 + stack(rivals, arcs.length) * LEVEL + 12;
  const picture = svg("svg", { width, height });
  for (const arc of arcs) {
    const kind = data.annotated && !arc.annotated ? "arc unannotated" : "arc";
    picture.append(svg(
      "g", { class: kind, color: shade(arc.doubt) },
      svg("title", {}, `Confidence ${percent(1 - arc.doubt)}`),
      ...drawArc(arc, centres, base, 1, 1 + 1.6 * arc.doubt),
    ));
  }
  for (const rival of rivals) {
    const parts = drawArc(rival, centres, base + 26, -1, 0.8 + 2.2 * rival.share);
    picture.append(svg("g", { class: "arc rival" }, ...parts));
  }
  for (const { word } of arcs) {
    const box = { x: centres[word] - widths[word] / 2 - 5, width: widths[word] + 10 };
    const node = svg(
      "g", { class: word === selected ? "word selected" : "word", tabindex: 0, role: "button" },
      svg("rect", { ...box, y: base + 2, height: 22, rx: 4 }),
      svg("text", { x: centres[word], y: base + 18 }, sentence.forms[word - 1]),
    );
    node.addEventListener("click", () => select(word));
    node.addEventListener("keydown", (event) => event.key === "Enter" && select(word));
    picture.append(node);
  }
  return picture;
}

function drawTable(sentence, arcs, selected, select) {
  const named = (word) => (
    word ? html("bdi", {}, html("bdi", {}, sentence.forms[word - 1]), html("sub", {}, word)) : "root"
  );
  const described = (arc) => [html("bdi", {}, arc.label), ...(arc.head ? [" of ", named(arc.head)] : [])];
  const titles = ["Word", "Confidence", ...(data.annotated ? ["Current"] : []), "Proposed", "Rival heads"];
  const rows = arcs.map((arc) => {
    const agreed = arc.annotated && arc.head === arc.proposed.head && arc.label === arc.proposed.label;
    const cells = [
      [named(arc.word)],
      [percent(1 - arc.doubt)],
      ...(data.annotated ? [arc.annotated ? described(arc) : ["none"]] : []),
      agreed ? ["the same"] : described(arc.proposed),
      sentence.rivals[arc.word - 1].flatMap(
        ([head, share], i) => [i ? ", " : "", named(head), ` ${percent(share)}`],
      ),
    ];
    const row = html("tr", {}, ...cells.map((cell) => html("td", {}, ...cell)));
    row.classList.toggle("selected", arc.word === selected);
    row.addEventListener("click", () => select(arc.word));
    return row;
  });
  const header = html("tr", {}, ...titles.map((title) => html("th", {}, title)));
  return html("table", {}, html("thead", {}, header), html("tbody", {}, ...rows));
}

function addCard({ sentence, arcs, matches }) {
  const dir = sentence.rtl ? "rtl" : "ltr";
  const [tree, details] = [html("div", { class: "tree", dir }), html("div", {})];
  const expected = arcs.reduce((sum, arc) => sum + arc.doubt, 0);
  list.append(html(
    "article", {},
    html("h2", {}, html("bdi", {}, sentence.id)),
    html("span", { class: "summary" }, `expected errors: ${expected.toFixed(1)}`),
    html("p", { class: "text", dir }, sentence.text), tree, details,
  ));
  const listed = matches.filter((arc, i) => i === 0 || (i < TABLE_ROWS && arc.doubt >= 0.1));

  function select(word) {
    const hadFocus = tree.contains(document.activeElement);
    tree.replaceChildren(drawTree(sentence, arcs, word, select));
    details.replaceChildren(drawTable(sentence, [...new Set([...listed, arcs[word - 1]])], word, select));
    const node = tree.querySelector(".selected");
    const [box, frame] = [node, tree].map((element) => element.getBoundingClientRect());
    if (box.left < frame.left || box.right > frame.right) {
      tree.scrollLeft += (box.left + box.right - frame.left - frame.right) / 2;
    }
    if (hadFocus) node.focus({ preventScroll: true });
  }
  select(matches[0].word);
}

const searchable = (text) => text.normalize("NFC").toLowerCase();
const entries = data.sentences.map((sentence) => (
  { sentence, arcs: arcsOf(sentence), key: searchable(`${sentence.id}\n${sentence.text}`) }
));
let waiting = [];

// Only the cards that have been scrolled to exist, which keeps a long review quick.
function showMore() {
  waiting.splice(0, CARDS_AT_ONCE).forEach(addCard);
  more.hidden = waiting.length === 0;
}

function applyFilters() {
  const [label, query] = [labelFilter.value, searchable(searchFilter.value.trim())];
  const passes = (arc) => (
    (!label || arc.label === label || arc.proposed.label === label) &&
    100 * (1 - arc.doubt) <= Number(confidenceFilter.value) &&
    (arc.annotated || !(data.annotated && data.byArc))
  );
  waiting = entries
    .filter((entry) => entry.key.includes(query))
    .map((entry) => ({ ...entry, matches: entry.arcs.filter(passes).sort((a, b) => b.doubt - a.doubt) }))
    .filter((entry) => entry.matches.length > 0);
  if (data.byArc) waiting.sort((a, b) => b.matches[0].doubt - a.matches[0].doubt);
  document.getElementById("ceiling").textContent = `${confidenceFilter.value}%`;
  document.getElementById("count").textContent = `${waiting.length} of ${entries.length} sentences`;
  list.replaceChildren();
  showMore();
  window.scrollTo(0, 0);
}

const labels = new Set(entries.flatMap(({ arcs }) => arcs.flatMap((arc) => [arc.label, arc.proposed.label])));
labelFilter.append(...[...labels].sort().map((label) => html("option", { value: label }, label)));
document.getElementById("guide").textContent = [
  entries.length < data.total ? `These are the ${entries.length} most doubtful of ${data.total} sentences.` : "",
  data.annotated
    ? "The trees are the file's, likeliest errors first. Confidence is the chance that an arc is no slip."
    : "The trees are the parser's, least sure first.",
  "Click a word for its rival heads.",
].join(" ");
for (const filter of [labelFilter, confidenceFilter, searchFilter]) filter.addEventListener("input", applyFilters);
more.addEventListener("click", showMore);
new IntersectionObserver((changes) => changes.at(-1).isIntersecting && showMore(), { rootMargin: "600px" }).observe(more);
applyFilters();
