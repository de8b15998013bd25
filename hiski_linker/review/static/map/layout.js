// Where pins and names go, so that none hides another.

import { apart } from "./gestures.js";

export const PIN_PIXELS = 30;
const LINE_HEIGHT = 15;
// Background names keep this far from others, so that they stay in the background.
const BREATHING_ROOM = 14;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "700 12px system-ui, sans-serif";

// In order, each pin takes its own pixel or else the nearest free one, on rings around it.
export function spread(pixels) {
  const taken = [];
  for (const { x, y } of pixels) {
    let spot = { x, y };
    for (let turn = 0; taken.some((other) => apart(other, spot) < PIN_PIXELS); turn++) {
      const [reach, angle] = [(1.1 + Math.floor(turn / 12) / 2) * PIN_PIXELS, (turn * Math.PI) / 6];
      spot = { x: x + reach * Math.sin(angle), y: y - reach * Math.cos(angle) };
    }
    taken.push(spot);
  }
  return taken;
}

// A label has `pixel`, `text` and `gap` (from its point to its text). In order, each goes on a
// free `side` of its point or is left out. It may cover the points of later groups only.
export function placeLabels(view, groups, background) {
  const taken = [];

  function place(label, room) {
    const { pixel, text, gap } = label;
    if (!view.holds(pixel)) return [];
    const width = ruler.measureText(text).width;
    for (const side of [1, -1]) {
      const x = pixel.x + side * (gap + width / 2);
      const box = { x, y: pixel.y, width, height: LINE_HEIGHT };
      const fits = x >= width / 2 && x <= view.width - width / 2 && view.holds(pixel, LINE_HEIGHT);
      if (!fits || taken.some((other) => overlap(box, other, room))) continue;
      taken.push(box);
      return [{ ...label, side }];
    }
    return [];
  }

  const names = groups.flatMap((group) => {
    taken.push(
      ...group.map(({ pixel, gap }) => ({ ...pixel, width: 2 * gap - 6, height: 2 * gap - 6 })),
    );
    return group.filter((label) => label.text).flatMap((label) => place(label, 0));
  });
  return [...names, ...background.flatMap((label) => place(label, BREATHING_ROOM))];
}

const overlap = (one, other, room) =>
  Math.abs(one.x - other.x) < (one.width + other.width) / 2 + room &&
  Math.abs(one.y - other.y) < (one.height + other.height) / 2 + room;
