// The view lives in the page's address, so a reload, Back and a link sent to a colleague keep it.
// It is after the #, which no server is told.

import { placeOf } from "./places.js";

const FILTERS = ["show", "only", "least", "find", "within", "within_level", "within_key"];

export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  return {
    filters: Object.fromEntries([...given].filter(([name]) => FILTERS.includes(name))),
    place: given.has("path") ? placeOf(Object.fromEntries(given)) : null,
  };
}

export function writeAddress(filters, place, { replace } = {}) {
  const parts = Object.entries({ ...filters, ...(place && placeOf(place)) });
  const hash = `#${new URLSearchParams(parts.filter(([name, value]) => value || name === "path"))}`;
  if (hash !== (location.hash || "#"))
    history[replace ? "replaceState" : "pushState"](null, "", hash);
}
