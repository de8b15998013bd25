// The decisions in force on a place, each with its note, which can be edited.

import { button, element, fill, joined } from "../dom.js";
import { recall, remember } from "../memory.js";

export function decisionText(made) {
  const when = new Date(made.decided_at).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  return element(
    "div",
    element("b", `It ${made.text}`),
    made.note && element("p.note", made.note),
    element("p.quiet", joined(made.author, when)),
  );
}

export function decisionCard(made, act) {
  const card = element("div.decision");
  const draft = `edit ${made.decision_id}`;

  function read() {
    const edit = button("", () => write().focus(), made.note ? "Edit note" : "Add note");
    const undo = button("", () => act.reverse("undo", made.decision_id, { alone: true }), "Undo");
    fill(card, decisionText(made), element("p", edit, " ", undo));
  }

  function write() {
    const field = element("textarea", {
      value: recall(draft) ?? made.note ?? "",
      ariaLabel: "Note",
    });
    const save = () => act.saveNote(made, field.value);
    const discard = () => {
      remember(draft, null);
      read();
    };
    field.oninput = () => remember(draft, field.value);
    field.addEventListener("enter", save);
    const buttons = [button("", save, "Save note"), " ", button("", discard, "Discard")];
    fill(card, decisionText(made), field, element("p", buttons));
    return field;
  }

  (recall(draft) === null ? read : write)();
  return card;
}
