// What the user has decided, the history of it, and the browser's copy of both.
// A record is { number, id, checked, arcs: [{ word, head, label }] }, as `distparse apply` reads it.

const UNDO_STEPS = 500;
let records = new Map(); // by the sentence's number in the file
let steps = []; // each { number, word, before: [record] }

// Another version of the file has another fingerprint, so it never gets these decisions.
const storageKey = (name) => `distparse:${data.fingerprint}:${name}`;

function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(storageKey(name)));
  } catch {
    return null;
  }
}

function remember(name, value) {
  try {
    localStorage.setItem(storageKey(name), JSON.stringify(value));
  } catch {
    byId("forgetful").hidden = false;
  }
}

function recallDecisions() {
  const stored = recall("decisions") ?? { records: [], steps: [] };
  records = new Map(stored.records.map((record) => [record.number, record]));
  steps = stored.steps;
}

const recordOf = ({ number, id }) => records.get(number) ?? { number, id, checked: false, arcs: [] };

function putRecords(changed) {
  for (const record of changed) {
    if (record.checked || record.arcs.length) records.set(record.number, record);
    else records.delete(record.number);
  }
  remember("decisions", { records: [...records.values()], steps });
}

// One step of the history. `place` is where undoing it leads.
function commit(changed, place) {
  steps = [...steps.slice(1 - UNDO_STEPS), { ...place, before: changed.map(recordOf) }];
  putRecords(changed);
}

function undoStep() {
  const step = steps.pop();
  if (step) putRecords(step.before);
  return step;
}

function decide(sentence, word, changes, checked = recordOf(sentence).checked) {
  const record = recordOf(sentence);
  const others = record.arcs.filter((arc) => !changes.some((change) => change.word === arc.word));
  const arcs = [...others, ...changes.map(({ word, head, label }) => ({ word, head, label }))];
  arcs.sort((a, b) => a.word - b.word);
  commit([{ ...record, checked, arcs }], { number: sentence.number, word });
}

const sameArc = (a, b) => a.head === b.head && a.label === b.label;

// Each word's arc: the decided one, or else the annotated one, or else the proposed one.
function arcsOf(sentence) {
  const decided = new Map(recordOf(sentence).arcs.map((arc) => [arc.word, arc]));
  return sentence.forms.map((_, i) => {
    const [word, annotated] = [i + 1, sentence.heads[i] >= 0];
    const proposed = { head: sentence.proposedHeads[i], label: sentence.proposedLabels[i] };
    const start = annotated ? { head: sentence.heads[i], label: sentence.labels[i] } : proposed;
    const own = decided.get(word) ?? start;
    return {
      word, head: own.head, label: own.label, start, proposed, annotated,
      decided: decided.has(word), changed: !sameArc(own, start), doubt: sentence.doubts[i],
    };
  });
}

const isChanged = (sentence) => (
  records.has(sentence.number) && arcsOf(sentence).some((arc) => arc.changed)
);
