// Which arcs the filters let through, and in what order their sentences come.

const FILTERS = ["label", "least", "confidence", "search", "id", "state"];
const WORTH_A_STOP = 0.1; // With no filter, a sentence's further arcs need this much doubt.

const folded = (text) => text.normalize("NFC").toLowerCase().replace(/[‘’]/g, "'");

// The stretches of words { first, last, form } that the text is written in.
function tokensOf(sentence) {
  const tokens = sentence.forms.map((form, i) => ({ first: i + 1, last: i + 1, form }));
  for (const [first, last, form] of [...sentence.multiwords].reverse()) {
    tokens.splice(first - 1, last - first + 1, { first, last, form });
  }
  return tokens;
}

// The last word of a match that starts at `word`, or 0. "zum" matches, and so does "zu dem".
function matchEnd(sentence, word, query) {
  if (word > sentence.forms.length) return 0;
  const spellings = sentence.multiwords.filter(([first]) => first === word);
  for (const [, last, form] of [[word, word, sentence.forms[word - 1]], ...spellings]) {
    const spelling = folded(form);
    if (!query.startsWith(spelling)) continue;
    const rest = query.slice(spelling.length);
    if (!rest) return last;
    const fits = rest[0] === " " || !sentence.spaces[last - 1];
    const end = fits && matchEnd(sentence, last + 1, rest.trimStart());
    if (end) return end;
  }
  return 0;
}

function foundWords(sentence, query) {
  const found = new Set();
  for (let first = 1; query && first <= sentence.forms.length; first++) {
    const last = matchEnd(sentence, first, query);
    for (let word = first; word <= last; word++) found.add(word);
  }
  return found;
}

// The sentence's text, with a mark around each token that holds a found word.
function highlighted(sentence, found) {
  const parts = [];
  let [done, at] = [0, 0];
  for (const { first, last, form } of found.size ? tokensOf(sentence) : []) {
    const start = sentence.text.indexOf(form, at);
    if (start < 0) continue;
    at = start + form.length;
    if (![...found].some((word) => first <= word && word <= last)) continue;
    parts.push(sentence.text.slice(done, start), html("mark", {}, form));
    done = at;
  }
  return [...parts, sentence.text.slice(done)];
}

const readFilters = () => Object.fromEntries(FILTERS.map((id) => [id, byId(id).value]));

const STATES = {
  "": () => true,
  unchecked: (sentence) => !recordOf(sentence).checked,
  checked: (sentence) => recordOf(sentence).checked,
  changed: isChanged,
};

// A card for each sentence with arcs that pass. `matches` are their words, most doubtful first,
// and `stops` those of them that Next and Previous visit.
function findCards({ label, least, confidence, search, id, state }) {
  const query = folded(search.trim().replace(/\s+/g, " "));
  const [low, high] = [Number(least), Number(confidence)].sort((a, b) => a - b);
  const narrowed = label || query || low > 0 || high < 100;
  const passes = (arc) => {
    const shown = Math.round(100 * (1 - arc.doubt));
    return (
      (!label || [arc, arc.start, arc.proposed].some((one) => one.label === label)) &&
      low <= shown && shown <= high &&
      (arc.annotated || !(data.annotated && data.byArc))
    );
  };
  const cards = data.sentences.flatMap((sentence) => {
    if (!folded(sentence.id).includes(folded(id.trim())) || !STATES[state](sentence)) return [];
    const found = foundWords(sentence, query);
    const arcs = arcsOf(sentence)
      .filter((arc) => passes(arc) && (!query || found.has(arc.word)))
      .sort((a, b) => b.doubt - a.doubt);
    if (!arcs.length) return [];
    const stops = arcs.filter((arc, i) => narrowed || i === 0 || arc.doubt >= WORTH_A_STOP);
    return [{
      sentence, found, doubt: arcs[0].doubt, selected: arcs[0].word,
      matches: arcs.map((arc) => arc.word), stops: stops.map((arc) => arc.word),
    }];
  });
  // A whole ID that was pasted into Find, and is no word, can mean only one thing.
  if (query && !cards.length && data.sentences.some((sentence) => folded(sentence.id) === query)) {
    return findCards({ label, least, confidence, search: "", id, state })
      .filter((card) => folded(card.sentence.id) === query);
  }
  return data.byArc ? cards.sort((a, b) => b.doubt - a.doubt) : cards;
}
