// What the browser keeps across reloads: the author, and notes not yet saved. The author is not in
// the address, or a colleague who was sent a link would sign as its sender.

let project = "";

export const rememberFor = (name) => (project = name);
export const recall = (what) => localStorage.getItem(`${project} ${what}`);

export function remember(what, text) {
  if (text) localStorage.setItem(`${project} ${what}`, text);
  else localStorage.removeItem(`${project} ${what}`);
}
