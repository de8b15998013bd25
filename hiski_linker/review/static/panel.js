// The explanation on the right. `act` has what its buttons do.

import {
  STATUSES,
  button,
  byId,
  counted,
  element,
  fill,
  joined,
  km,
  number,
  percent,
} from "./dom.js";
import { nameOf, parishOf } from "./server.js";

// Evidence is in powers of ten. A bar is full at this many.
const FULL_BAR = 4;
// Candidates this unlikely are folded away, after the first few.
const NEGLIGIBLE = 0.005;
const ALWAYS_SHOWN = 3;
// Enough names to recognise a parish by. The queue has them all.
const MOST_UNLINKED = 80;

export function showExplanation(shown, act) {
  fill(
    byId("heading"),
    heading(shown, act),
    shown.decisions.map((made) => decision(made, act)),
  );
  fill(
    byId("evidence"),
    shown.village && candidates(shown, act),
    shown.village?.village !== null && parish(shown, act),
  );
}

export function showNothing() {
  fill(byId("heading"), element("p.quiet", "Choose a place from the queue."));
  fill(byId("evidence"));
}

export function showFound(entries, act) {
  byId("found").hidden = !entries;
  byId("evidence").hidden = Boolean(entries);
  if (!entries) return;
  const cards = entries.map((entry, index) => card(entry, index + 1, act));
  const none = element("p.quiet", "No entry has a name like that.");
  fill(byId("found"), element("h3", "Found in the gazetteer"), cards.length ? cards : none);
}

export function leading({ candidates }) {
  return candidates.filter(
    (entry, index) => index < ALWAYS_SHOWN || entry.probability >= NEGLIGIBLE,
  );
}

function heading({ village, parish, decisions }, act) {
  const row = village ?? parish;
  const toParish =
    village?.village &&
    village.parish &&
    button(".link", () => act.open(parishOf(parish)), village.parish);
  const rest = joined(!village?.village && "Parish", row.region, counted(row.records, "record"));
  return [
    element("h2", nameOf(row), village?.key && element("span.quiet", ` [${village.key}]`)),
    element("p.quiet", toParish, toParish && " · ", rest),
    element(
      `p.outcome.${row.geo_status}`,
      element(
        "span.badge",
        !village && row.geo_status === "linked" ? "Placed" : STATUSES[row.geo_status],
      ),
      village ? outcome(village, decisions) : parishOutcome(parish),
    ),
  ];
}

function outcome(row, decisions) {
  const fallback =
    row.geo_lat === null
      ? "It has no point."
      : `It takes its ${row.geo_level}'s centre${row.geo_radius_km ? `, good to ${km(row.geo_radius_km)}` : ""}.`;
  switch (row.geo_status) {
    case "linked":
      return [
        "to ",
        element("b", row.geo_name),
        `, with probability ${percent(row.geo_probability)}.`,
      ];
    case "ambiguous":
      return `No entry is likely enough. ${fallback}`;
    case "not_found":
      return `Probably not in the gazetteer. ${fallback}`;
    default:
      if (row.geo_name) return ["It is ", element("b", row.geo_name), "."];
      return decisions.some((made) => made.verdict === "absent")
        ? fallback
        : "Its point was given by hand.";
  }
}

// A parish that has only its region's centre is not placed.
const isPlaced = (parish) => parish.geo_level === "parish";

function parishOutcome(parish) {
  if (!isPlaced(parish)) return "It could not be placed. Place it if you know where it is.";
  return parish.geo_radius_km
    ? `Its centre is good to ${km(parish.geo_radius_km)}.`
    : "It has a point.";
}

function decision(made, act) {
  const when = new Date(made.decided_at).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  return element(
    "div.decision",
    element(
      "div",
      element("b", `It ${made.text}`),
      made.note && element("p.note", made.note),
      element("p.quiet", joined(made.author, when)),
    ),
    button("", () => act.undo(made.decision_id), "Undo"),
  );
}

function candidates(shown, act) {
  const cards = shown.candidates.map((entry, index) => card(entry, index + 1, act, shown.village));
  const folded = cards.splice(leading(shown).length);
  const absent = shown.village.absent_probability;
  return [
    element(
      "h3",
      shown.village.geo_status === "manual" ? "Candidates, as the model sees them" : "Candidates",
    ),
    ...cards,
    !cards.length && element("p.quiet", "No entry has a name like this. Try the search."),
    absent !== null &&
      element(
        "div.card.absent",
        element("span.rank", "N"),
        element("b", "Not in the gazetteer"),
        element("b.chance", percent(absent)),
      ),
    folded.length &&
      element("details", element("summary", `${folded.length} more, all unlikely`), folded),
    shown.pooled && element("p.hint", "Entries that are one place pool their probability."),
  ];
}

function card(entry, rank, act, village) {
  const distance = entry.distance_km !== null && `${km(entry.distance_km)} from the parish`;
  const chosen = village && village.geo_id === entry.id;
  return element(
    chosen ? "div.card.chosen" : "div.card",
    { onmouseenter: () => act.highlight(rank), onmouseleave: () => act.highlight(null) },
    button(".rank", () => act.reveal(entry), String(rank)),
    element(
      "div",
      element("b", entry.title ?? entry.name),
      element("p.quiet", joined(entry.type, distance, ...(entry.alt_names ?? []).slice(0, 3))),
    ),
    element("b.chance", village && percent(entry.probability)),
    element(
      "div.factors",
      factor("Spelling", entry.spelling),
      factor("Geography", entry.geography),
    ),
    element(
      "div.choices",
      element("span.id", { title: `Id: ${entry.id}` }, entry.id),
      village && button(".reject", () => act.reject(entry), "Reject"),
      button(".accept", () => act.accept(entry), "Accept"),
    ),
  );
}

// How many times this evidence multiplies the entry's odds against "not in the gazetteer".
function factor(name, log10) {
  if (typeof log10 !== "number") return null;
  const size = 10 ** Math.abs(log10);
  const times = size > 1e6 ? "million+" : number(Number(size.toPrecision(2)));
  const bar = element(log10 < 0 ? "i.against" : "i.for");
  bar.style.width = `${50 * Math.min(1, Math.abs(log10) / FULL_BAR)}%`;
  const title = `${name} makes this entry ${size > 1e6 ? "over a million" : times} times ${log10 < 0 ? "less" : "more"} likely, against its not being in the gazetteer.`;
  return element(
    "div",
    { title },
    element("span", name),
    element("span.scale", bar),
    element("span.times", `${log10 < 0 ? "÷" : "×"}${times}`),
  );
}

function parish({ village, parish, witnesses, parish_villages: villages }, act) {
  if (!parish.parish) {
    return [element("p.hint", "The records name no parish for it.")];
  }
  const links = `${number(parish.linked)} of its ${counted(parish.villages, "village")} linked`;
  const reach = parish.extent_km ? `; nine in ten should lie within ${km(parish.extent_km)}` : "";
  const placed = parish.geo_status === "manual" ? "Placed by hand" : "Placed";
  return [
    element("h3", village ? `Its parish, ${parish.parish}` : "Its villages"),
    element(
      "p",
      isPlaced(parish) ? `${placed}, with ${links}${reach}.` : `Not placed, with ${links}.`,
    ),
    parish.doubt && element("p.warning", `${parish.doubt}.`),
    witnesses.length &&
      element(
        "p.quiet",
        parish.geo_status === "manual" ? "Its firmest links:" : "These did most to place it:",
      ),
    element(
      "ul.witnesses",
      witnesses.map((row) => witness(row, act)),
    ),
    !village && unlinked(villages, act),
  ];
}

function unlinked(villages, act) {
  const left = villages.filter(
    (row) => row.village && ["ambiguous", "not_found"].includes(row.geo_status),
  );
  const links = left
    .slice(0, MOST_UNLINKED)
    .map((row) => button(".link", () => act.open(row), nameOf(row)));
  const more = left.length > MOST_UNLINKED && `and ${number(left.length - MOST_UNLINKED)} more`;
  return (
    left.length && element("div", element("h3", "Not linked"), element("p.unlinked", links, more))
  );
}

function witness(row, act) {
  const bar = element("i");
  bar.style.width = `${100 * row.witness}%`;
  const linked =
    row.geo_name && row.geo_name !== row.village && element("span.quiet", ` → ${row.geo_name}`);
  return element(
    "li",
    element(
      "span",
      button(".link", () => act.open(row), nameOf(row)),
      linked,
    ),
    element("span.weight", { title: `Weight ${row.witness.toFixed(2)}` }, bar),
  );
}
