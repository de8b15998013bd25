// Talking to the server. A refusal is thrown with all that the server said of it.

// A browser has begun to save a file well within this time.
const SAVING_MS = 60_000;

async function call(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch {
    throw new Error(
      "The review server does not answer. Start hiski-linker review again, then retry.",
    );
  }
  if (response.ok) return response;
  const said = await response.json().catch(() => ({}));
  const message = said.error ?? `The server refused: ${response.status} ${response.statusText}.`;
  throw Object.assign(new Error(message), said);
}

export async function get(path, query = {}) {
  return (await call(`/api/${path}?${new URLSearchParams(query)}`)).json();
}

export async function post(path, sent) {
  const [headers, body] = [{ "Content-Type": "application/json" }, JSON.stringify(sent)];
  return (await call(`/api/${path}`, { method: "POST", headers, body })).json();
}

// Fetched first, because a plain link would save a refusal as the file.
export async function download(name) {
  const href = URL.createObjectURL(await (await call(`/download/${name}`)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}
