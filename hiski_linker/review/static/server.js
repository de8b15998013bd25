// Talking to the server, and how places are named to it.

async function call(path, options) {
  let response;
  try {
    response = await fetch(`/api/${path}`, options);
  } catch {
    throw new Error(
      "The review server does not answer. Start hiski-linker review again, then retry.",
    );
  }
  const answer = await response.json();
  if (!response.ok)
    throw Object.assign(new Error(answer.error), { isFinal: response.status < 500 });
  return answer;
}

export const get = (path, query = {}) => call(`${path}?${new URLSearchParams(query)}`);

export const post = (path, body) =>
  call(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

// A blank level is sent as "", since one left out would match any name.
export const parishOf = (row) => ({ parish: row.parish ?? "", region: row.region ?? "" });
export const villageOf = (row) => ({
  village: row.village ?? "",
  key: row.key ?? "",
  ...parishOf(row),
});
export const placeOf = (row) =>
  "village" in row && row.level !== "parish" ? villageOf(row) : parishOf(row);
export const idOf = (row) => JSON.stringify(placeOf(row));
export const nameOf = (row) => row.village || row.parish || row.region || "(no name)";
