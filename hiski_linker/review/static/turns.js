// One thing happens at a time, so a key or a click always acts on the place in view.

import { complain } from "./messages.js";

// Two clicks this close in time and place are one double click, however slow the hand.
const DOUBLE_CLICK_MS = 700;
const DOUBLE_CLICK_PIXELS = 24;

let pending = 0;
let turn = Promise.resolve();
let [lastClick, decidingClick] = [null, null];

export const isBusy = () => pending > 0;

// Moving about waits its turn.
export const inTurn =
  (work) =>
  (...given) => {
    pending += 1;
    document.body.ariaBusy = "true";
    turn = turn
      .then(() => work(...given))
      .catch(complain)
      .finally(() => (document.body.ariaBusy = String(--pending > 0)));
  };

// A change does not wait: by its turn, it could fall on a place that nobody has looked at.
export const ifIdle =
  (work) =>
  (...given) => {
    if (isBusy()) return;
    decidingClick = lastClick;
    inTurn(work)(...given);
  };

// After a change the page shows something else under the pointer, which the second half of a
// double click must not reach.
function dropSecondClick(event) {
  if (!event.detail) return; // made by a key
  const first = decidingClick;
  const isSecond =
    first &&
    event.timeStamp - first.timeStamp < DOUBLE_CLICK_MS &&
    Math.hypot(event.x - first.x, event.y - first.y) < DOUBLE_CLICK_PIXELS;
  lastClick = event;
  if (!isSecond) return;
  event.stopPropagation();
  event.preventDefault();
}

document.addEventListener("click", dropSecondClick, true);
document.addEventListener("keydown", () => (lastClick = null), true);
