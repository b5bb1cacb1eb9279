// The filters and the user's place, which outlast a reload.

// Pages that rank one file in two ways share its decisions, but not a place.
const VIEW = data.byArc ? "arcs" : "sentences";

function applyFilters() {
  cards = findCards(readFilters());
  [current, offer] = [cards[0], null];
  const arcs = cards.reduce((sum, card) => sum + card.matches.length, 0);
  byId("arcs").textContent = counted(arcs, "arc");
  byId("count").textContent = `${cards.length} of ${counted(data.sentences.length, "sentence")}`;
  drawAround(0);
  drawChoices();
  say(cards.length ? "" : "No arc passes the filters. Find matches whole words.");
}

function applyFit() {
  list.classList.toggle("fitted", byId("fit").checked);
  for (const tree of list.querySelectorAll(".tree")) scrollTree(tree);
}

function rememberView() {
  const { top } = clearView();
  const seen = window.scrollY > 0 && drawnCards().find(({ node }) => node.getBoundingClientRect().bottom > top);
  remember(VIEW, {
    filters: readFilters(),
    fit: byId("fit").checked,
    current: current && { number: current.sentence.number, word: current.selected },
    seen: seen && { number: seen.sentence.number, top: seen.node.getBoundingClientRect().top },
  });
}

function restoreView() {
  const view = recall(VIEW);
  const labels = knownLabels().map((label) => option(label));
  byId("label").replaceChildren(option("", "any"), ...labels);
  for (const [id, value] of Object.entries(view?.filters ?? {})) byId(id).value = value;
  byId("fit").checked = view?.fit ?? false;
  applyFit();
  applyFilters();
  const cardAt = (place) => cards.find(({ sentence }) => sentence.number === place?.number);
  const [focused, seen] = [cardAt(view?.current), cardAt(view?.seen)];
  if (focused) [current, focused.selected] = [focused, view.current.word];
  drawAround(seen ? cards.indexOf(seen) : 0);
  drawChoices();
  if (seen) window.scrollBy(0, seen.node.getBoundingClientRect().top - view.seen.top);
  else if (view?.seen) reveal(true);
  else if (!view && !data.warnings.length) reveal(false);
}
