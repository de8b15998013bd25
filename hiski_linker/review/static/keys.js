// The keyboard.

import { byId } from "./dom.js";

export function bindKeys(act, submitSearch) {
  const help = byId("keys");
  byId("show-keys").onclick = () => help.showModal();
  byId("hide-keys").onclick = () => help.close();

  const moves = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };
  const commands = {
    n: act.absent,
    p: act.togglePlacing,
    u: act.undo,
    h: act.toggleParish,
    c: () => byId("note").focus(),
    "/": () => byId("search").select(),
    "?": () => help.showModal(),
    Escape: act.cancel,
  };

  function inField({ key, target, isComposing }) {
    if (isComposing || (key !== "Escape" && key !== "Enter")) return;
    target.blur();
    if (target.id === "search") (key === "Enter" ? submitSearch : act.cancel)();
  }

  // The character comes before the key's position: "/" is Shift+7 on Nordic keyboards, and on
  // French ones every digit needs Shift.
  function commandFor({ key, code, shiftKey }) {
    if (key in commands) return commands[key];
    if (/^[1-9]$/.test(key)) return () => withEntry(key, act.accept);
    if (shiftKey && /^Digit[1-9]$/.test(code)) return () => withEntry(code.at(-1), act.reject);
    return commands[key.toLowerCase()];
  }

  function withEntry(digit, decide) {
    const entry = act.numbered(Number(digit));
    if (entry) decide(entry);
  }

  document.addEventListener("keydown", (event) => {
    if (help.open || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("input, select")) return inField(event);
    const move = moves[event.key];
    const command = move ? () => act.step(move) : commandFor(event);
    if (!command) return;
    event.preventDefault();
    // A key held down may run along the queue at the page's own pace, but never decide again.
    if (!event.repeat || (move && document.body.ariaBusy === "false")) command();
  });
}
