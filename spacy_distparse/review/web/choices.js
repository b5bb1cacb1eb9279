// The panel at the foot of the window, and what its choices do to the current word.

const [headChoice, labelChoice] = [byId("head"), byId("new-label")];
const OTHER_LABEL = " "; // No label has a space.
let offer = null; // { changes, moveOn }, while the user has yet to agree to further changes

const currentArc = () => arcsOf(current.sentence)[current.selected - 1];
const option = (value, text = value) => html("option", { value }, text);
const listedChanges = (sentence, changes, verb) => changes.flatMap((arc, i) => (
  [i ? "; " : "", named(sentence, arc.word), ` ${verb} `, ...described(sentence, arc)]
));

function knownLabels() {
  const decided = [...records.values()].flatMap((record) => record.arcs.map((arc) => arc.label));
  return [...new Set([...data.labels, ...decided])].sort();
}

function drawChoices() {
  const checked = [...records.values()].filter((record) => record.checked).length;
  const changed = data.sentences
    .filter((sentence) => records.has(sentence.number))
    .flatMap((sentence) => arcsOf(sentence).filter((arc) => arc.changed)).length;
  byId("progress").textContent = `${counted(changed, "arc")} changed, ${counted(checked, "sentence")} checked`;
  byId("undo").disabled = !steps.length;
  byId("offer").hidden = !offer;
  byId("word-choices").hidden = !current;
  if (!current) return;

  const { sentence, selected } = current;
  const arc = currentArc();
  byId("focused").replaceChildren(named(sentence, selected));
  byId("accepted").replaceChildren(...described(sentence, arc.proposed));
  byId("kept").replaceChildren(...described(sentence, arc));
  byId("accept").hidden = sameArc(arc, arc.proposed);
  byId("check").setAttribute("aria-pressed", recordOf(sentence).checked);
  byId("rivals").replaceChildren(...sentence.rivals[selected - 1].flatMap(([head], i) => {
    const rival = { head, label: labelFor(sentence, selected, head, arc.label) };
    if (sameArc(rival, arc) || sameArc(rival, arc.proposed)) return [];
    const parts = [html("kbd", {}, i + 1), " ", ...described(sentence, rival)];
    return [button({}, () => pressed(() => chooseRival(i)), ...parts)];
  }));

  const shown = offer?.changes[0] ?? arc;
  const heads = ["root", ...sentence.forms].map((form, head) => option(head, `${head} ${form}`));
  headChoice.replaceChildren(...heads.filter((_, head) => head !== selected || head === arc.head));
  headChoice.value = shown.head;
  const labels = knownLabels().filter((label) => label !== data.rootLabel);
  labelChoice.replaceChildren(
    ...[...new Set([...labels, shown.label])].map((label) => option(label)),
    option(OTHER_LABEL, "another…"),
  );
  labelChoice.value = shown.label;
  if (offer) byId("offered").replaceChildren(...listedChanges(sentence, offer.changes, "becomes"));
}

// A message makes the panel taller, which could hide the word.
function report(...parts) {
  say(...parts);
  reveal(false);
}

// Give the current word an arc, or offer to if other arcs must change with it.
function choose({ head, label }, moveOn = false) {
  const { sentence, selected: word } = current;
  offer = { changes: changesFor(sentence, arcsOf(sentence), { word, head, label }), moveOn };
  if (offer.changes.length === 1) return takeOffer();
  say();
  refresh();
}

function takeOffer() {
  const [{ sentence, selected }, { changes, moveOn }] = [current, offer];
  const verb = sameArc(changes[0], currentArc()) ? "stays" : "is now";
  decide(sentence, selected, changes);
  offer = null;
  refresh();
  const arcs = arcsOf(sentence);
  const next = current.stops.find((word) => !arcs[word - 1].decided);
  if (moveOn && next) goTo(current, next);
  // Where whole sentences are reviewed, the user stays to mark this one as checked.
  else if (moveOn && data.byArc) stepSentence(1);
  const hint = next || data.byArc ? "" : " If the whole tree is right, mark it as checked.";
  report(...listedChanges(sentence, changes, verb), `.${hint}`);
}

function dropOffer() {
  offer = null;
  refresh();
}

const accept = () => choose(currentArc().proposed, true);
const keep = () => choose(currentArc(), true);

function chooseRival(rank) {
  const { sentence, selected } = current;
  const [head] = sentence.rivals[selected - 1][rank] ?? [];
  if (head !== undefined) choose({ head, label: labelFor(sentence, selected, head, currentArc().label) });
}

// The label stays, unless the word becomes the root or stops being it.
function chooseHead(head, label = currentArc().label) {
  const old = currentArc();
  const crosses = (head === 0) !== (old.head === 0) && (head === 0 || label === old.label);
  choose({ head, label: crosses ? labelFor(current.sentence, old.word, head, "dep") : label });
}

function chooseFromLists() {
  let label = labelChoice.value;
  if (label === OTHER_LABEL) label = prompt("The new label")?.trim().normalize("NFC");
  const head = Number(headChoice.value);
  if (!label) return drawChoices();
  const isTaken = label === data.rootLabel && head !== 0 && currentArc().head !== 0;
  if (!/\s/.test(label) && !isTaken) return chooseHead(head, label);
  drawChoices();
  say(isTaken ? "To make this word the root, choose the head 0." : "A label cannot hold a space.");
}

// Returns whether the sentence is now checked.
function toggleChecked() {
  const { sentence, selected } = current;
  const [arcs, checked] = [arcsOf(sentence), !recordOf(sentence).checked];
  const flaw = checked && flawOf(arcs);
  // The parser's arcs are recorded, as another model would propose others.
  if (!flaw) decide(sentence, selected, checked ? arcs.filter((arc) => !arc.annotated) : [], checked);
  dropOffer();
  report(flaw ? `Only a tree can be checked, and ${flaw}.` : "");
  return checked && !flaw;
}

function checkAndMoveOn() {
  const { id } = current.sentence;
  if (!toggleChecked()) return;
  stepSentence(1);
  report(html("bdi", {}, id), " is checked.");
}

function undo() {
  if (offer) return dropOffer();
  const step = undoStep();
  if (!step) return say("There is nothing to undo.");
  drawnCards().forEach(drawCard);
  const card = cards.find(({ sentence }) => sentence.number === step.number);
  if (card) goTo(card, step.word);
  else refresh();
  const place = step.before.length === 1 ? [" in ", html("bdi", {}, step.before[0].id)] : [];
  report("Undone", ...place, ".");
}

// Run a control's action, and hand the keyboard back to the word.
function pressed(action) {
  action();
  focusWord();
}

// A list reports every option that the keyboard passes, so typing takes effect only on Enter.
function connectList(node) {
  let typing = false;
  node.addEventListener("keydown", (event) => {
    typing = event.key !== "Enter";
    if (typing) return;
    event.preventDefault();
    event.stopPropagation();
    pressed(chooseFromLists);
  });
  for (const type of ["pointerdown", "blur"]) node.addEventListener(type, () => { typing = false; });
  node.addEventListener("change", () => (
    typing ? say("Enter applies it, and Esc does not.") : pressed(chooseFromLists)
  ));
}
