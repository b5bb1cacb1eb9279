// Files that leave the page, and the one that can come back.

function download(name, text) {
  const address = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

function asConllu(sentence) {
  const arcs = arcsOf(sentence);
  return sentence.conllu.split("\n").map((line) => {
    const columns = line.split("\t");
    if (!/^\d+$/.test(columns[0])) return line;
    const { head, label } = arcs[columns[0] - 1];
    columns.splice(6, 2, head, label);
    return columns.join("\t");
  }).join("\n");
}

function saveChecked() {
  const checked = data.sentences.filter(STATES.checked).sort((a, b) => a.number - b.number);
  if (!checked.length) return say("No sentence is checked yet. Mark those whose whole tree is right.");
  download("corrected.conllu", checked.map(asConllu).join(""));
  const unchecked = data.sentences.filter(STATES.unchecked).filter(isChanged).length;
  const elsewhere = [...records.values()].filter((record) => record.checked).length - checked.length;
  say(
    `Saved ${counted(checked.length, "checked sentence")} as corrected.conllu.`,
    unchecked ? ` Left out: ${counted(unchecked, "sentence")} that you changed but did not check.` : "",
    elsewhere ? ` Left out: ${counted(elsewhere, "checked sentence")} that this page does not hold.` : "",
  );
}

function saveDecisions() {
  if (!records.size) return say("There are no decisions to save yet.");
  const sentences = [...records.values()].sort((a, b) => a.number - b.number);
  const content = { ...data.decisions, file: data.title, fingerprint: data.fingerprint, sentences };
  download("decisions.json", `${JSON.stringify(content, null, 1)}\n`);
  const command = html("code", {}, "distparse apply FILE decisions.json --output fixed.conllu");
  say("Saved decisions.json.", ...(data.fromConllu ? [" For the whole file, run ", command] : []));
}

function isRecord(record) {
  const size = data.sentences.find(({ number }) => number === record?.number)?.forms.length ?? Infinity;
  const within = (value, least) => Number.isInteger(value) && least <= value && value <= size;
  return Number.isInteger(record?.number) && Array.isArray(record.arcs) && record.arcs.every((arc) => (
    within(arc?.word, 1) && within(arc.head, 0) && typeof arc.label === "string" && /^[^\t\r\n]+$/.test(arc.label)
  ));
}

// The loaded decisions replace those on the same sentences, in one step that can be undone.
async function loadDecisions(file) {
  const content = await file.text().then(JSON.parse).catch(() => null);
  const refuse = (cause) => say(html("bdi", {}, file.name), ` was not loaded: ${cause}.`);
  if (content?.format !== data.decisions.format) return refuse("it is not a file of decisions");
  if (content.version !== data.decisions.version) return refuse("it needs a newer distparse");
  if (content.fingerprint !== data.fingerprint) {
    return refuse("its decisions were made on another file, or another version of this one");
  }
  if (!Array.isArray(content.sentences) || !content.sentences.every(isRecord)) return refuse("it is damaged");
  commit(content.sentences, {});
  showDecisions();
  say(`Loaded the decisions on ${counted(content.sentences.length, "sentence")}.`);
}

function showDecisions() {
  offer = null;
  drawnCards().forEach(drawCard);
  drawChoices();
}
