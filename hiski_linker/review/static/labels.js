// Names on the map. In order of importance, each goes on a free side of its point or is left out.

import { element } from "./dom.js";

const L = window.L;
const LINE_HEIGHT = 15;
// Background names keep this far from others, so that they stay in the background.
const BREATHING_ROOM = 14;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "600 12px system-ui, sans-serif";

// A label has `at`, `text`, `kind` (its class) and `gap` (pixels from its point to its text).
export function layOut(map, groups, background) {
  const pixel = (at) => map.latLngToContainerPoint(at);
  const frame = L.bounds([0, 0], map.getSize());
  const taken = [];

  function place({ at, text, kind, gap }, room) {
    if (!frame.contains(pixel(at))) return [];
    const width = ruler.measureText(text).width;
    for (const side of [1, -1]) {
      const start = pixel(at).add([side * gap, -LINE_HEIGHT / 2]);
      const box = L.bounds(start, start.add([side * width, LINE_HEIGHT]));
      const needed = around(box, room);
      if (!frame.contains(box) || taken.some((other) => other.overlaps(needed))) continue;
      taken.push(box);
      const html = element(`span.label.${kind}`, text);
      html.style[side > 0 ? "left" : "right"] = `${gap}px`;
      return [{ at, html }];
    }
    return [];
  }

  // A name may cover the points of a later group, but none of its own or an earlier one.
  const names = groups.flatMap((group) => {
    taken.push(...group.map(({ at, gap }) => around(L.bounds([pixel(at)]), gap - 3)));
    return group.flatMap((label) => place(label, 0));
  });
  return [...names, ...background.flatMap((label) => place(label, BREATHING_ROOM))];
}

const around = (box, pixels) =>
  L.bounds(box.min.subtract([pixels, pixels]), box.max.add([pixels, pixels]));
