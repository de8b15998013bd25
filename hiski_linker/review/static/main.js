// What the page does. One thing happens at a time, so a key always acts on the place in view.

import { button, byId, counted, element, fill } from "./dom.js";
import { bindKeys } from "./keys.js";
import { Atlas } from "./map.js";
import { leading, showExplanation, showFound, showNothing } from "./panel.js";
import { Queue } from "./queue.js";
import { get, idOf, nameOf, parishOf, placeOf, post } from "./server.js";

// Long enough to skip the letters of a word typed at speed.
const SEARCH_PAUSE_MS = 120;
const TOAST_MS = 8000;
const TYPED_POINT = /^\s*(-?\d+\.\d+)[\s,;]+(-?\d+\.\d+)\s*$/;

let shown = null; // the explanation in view
let found = null; // search results, which take the candidates' numbers while they show
let lastVillage = null;
let pending = 0;
let turn = Promise.resolve();
let toastTimer, searchTimer;
const madeHere = [];

const current = () => placeOf(shown.village ?? shown.parish);

// Moving about waits its turn.
const inTurn =
  (work) =>
  (...given) => {
    pending += 1;
    document.body.setAttribute("aria-busy", "true");
    turn = turn
      .then(() => work(...given))
      .catch(complain)
      .finally(() => document.body.setAttribute("aria-busy", String(--pending > 0)));
  };

// A decision does not wait: by its turn, it could fall on a place that nobody has looked at.
const ifIdle =
  (work) =>
  (...given) => {
    if (!pending && shown) inTurn(work)(...given);
  };

const act = {
  complain,
  open: inTurn(open),
  step: inTurn(step),
  toggleParish: ifIdle(() =>
    shown.village ? open(parishOf(shown.parish)) : lastVillage && open(lastVillage),
  ),
  accept: ifIdle((entry) => decide({ accept: entry.id }, { goOn: true })),
  reject: ifIdle((entry) => decide({ reject: entry.id })),
  absent: ifIdle(() => decide({ absent: true }, { goOn: true })),
  place: ifIdle((lat, lon) => decide({ lat, lon })),
  undo: inTurn(undo),
  numbered: (rank) => (found ?? shown?.candidates)?.[rank - 1],
  togglePlacing: () => (atlas.placing = Boolean(shown) && !atlas.placing),
  highlight: (rank) => atlas.highlight(rank),
  reveal: (entry) => atlas.reveal(entry),
  cancel() {
    atlas.placing = false;
    byId("search").value = "";
    if (found) atlas.fit(shown);
    if (shown) list(null);
  },
};
const atlas = new Atlas(act);
const queue = new Queue(act.open, inTurn(loadQueue));

function toast(kind, ...content) {
  Object.assign(fill(byId("toast"), ...content), { className: kind, hidden: false });
  clearTimeout(toastTimer);
  if (kind !== "error") toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS);
}

function complain(error) {
  toast(
    "error",
    element("span", error.message),
    button("", () => (byId("toast").hidden = true), "Close"),
  );
}

function list(entries) {
  found = entries;
  showFound(found, act);
  if (found) atlas.number(found);
  else atlas.number(shown.candidates, shown.village?.geo_id, leading(shown).length);
}

function show(explanation) {
  const isAnother = !shown || idOf(explanation.village ?? explanation.parish) !== idOf(current());
  shown = explanation;
  lastVillage = shown.village ?? lastVillage;
  byId("actions").disabled = false;
  showExplanation(shown, act);
  queue.update([...shown.parish_villages, shown.parish]);
  queue.mark(current());
  atlas.show(shown);
  act.cancel();
  if (!isAnother) return;
  byId("note").value = "";
  byId("panel-scroll").scrollTop = 0;
  atlas.fit(shown);
}

async function open(row) {
  show(await get("place", placeOf(row)));
}

async function step(by) {
  const row = await queue.neighbour(by);
  if (row) await open(row);
}

async function loadQueue() {
  queue.count().catch(complain);
  const first = await queue.load();
  if (first) await open(first);
  else if (!shown) showNothing();
}

function othersChanged(before, after) {
  const outcome = (row) => `${row.geo_status} ${row.geo_id}`;
  const earlier = new Map(before.parish_villages.map((row) => [idOf(row), outcome(row)]));
  const others = after.parish_villages.filter((row) => idOf(row) !== idOf(current()));
  return others.filter((row) => earlier.get(idOf(row)) !== outcome(row)).map(nameOf);
}

async function decide(verdict, { goOn } = {}) {
  const signed = { note: byId("note").value, author: byId("author").value };
  const { decision, explanation } = await post("decide", { ...current(), ...verdict, ...signed });
  const changed = othersChanged(shown, explanation);
  madeHere.push(decision.decision_id);
  byId("note").value = "";
  const named = changed.length > 3 ? counted(changed.length, "other village") : changed.join(", ");
  const effect = named && ` That also changed ${named}.`;
  const undoIt = button("", () => act.undo(decision.decision_id), "Undo");
  toast(
    "saved",
    element("span", "Saved. ", element("b", nameOf(decision)), ` ${decision.text}.${effect}`),
    undoIt,
  );
  queue.update([...explanation.parish_villages, explanation.parish]);
  const next = goOn && queue.has(current()) && (await queue.neighbour(1));
  show(next ? await get("place", placeOf(next)) : explanation);
  queue.count().catch(complain);
}

async function undo(number = madeHere.at(-1) ?? shown?.decisions.at(-1)?.decision_id) {
  if (!number)
    return toast("saved", "There is nothing to undo here. Earlier decisions are under “Decided”.");
  if (madeHere.includes(number)) madeHere.splice(madeHere.indexOf(number), 1);
  const { decision } = await post("undo", { decision_id: number }).catch((error) => {
    // It can be tried again after a restart or a lock, but not if it was undone elsewhere.
    if (!error.isFinal) madeHere.push(number);
    throw error;
  });
  await open(decision);
  toast("saved", element("span", "Undone: ", element("b", nameOf(decision)), ` ${decision.text}.`));
  queue.count().catch(complain);
}

async function search() {
  const text = byId("search").value;
  if (!text.trim() || TYPED_POINT.test(text)) return list(null);
  const { geo_lat: lat, geo_lon: lon } = shown.parish;
  const { entries } = await get("search", lat === null ? { text } : { text, lat, lon });
  if (text !== byId("search").value) return;
  list(entries);
  if (entries.length) atlas.reveal(entries[0]);
}

function submitSearch() {
  clearTimeout(searchTimer);
  const point = TYPED_POINT.exec(byId("search").value);
  if (point) act.place(Number(point[1]), Number(point[2]));
  else inTurn(search)();
}

byId("search").oninput = () => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(() => search().catch(complain), SEARCH_PAUSE_MS);
};
byId("absent").onclick = () => act.absent();
byId("place").onclick = () => act.togglePlacing();
byId("undo").onclick = () => act.undo();
byId("more").onclick = inTurn(() => queue.more());
byId("downloads").onclick = (event) => {
  if (event.target.href) byId("downloads").open = false;
};
bindKeys(act, submitSearch);

inTurn(async () => {
  const project = await get("project");
  Object.assign(byId("store"), {
    textContent: project.name.split(/[\\/]/).at(-1),
    title: project.name,
  });
  byId("author").value = project.author ?? "";
  queue.offerParishes(project.parishes);
  atlas.knowParishes(project.parishes);
  await loadQueue();
  atlas.useTiles(project.tiles);
})();
