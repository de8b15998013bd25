// A place of the records is known by its path, level and key, which a new run does not change.

export const placeOf = ({ path, level, key }) => ({ path, level: level ?? "", key: key ?? "" });
export const idOf = (row) => JSON.stringify(placeOf(row));

const names = (row) => row.path.split("\n");
export const nameOf = (row) => (names(row)[0] || "(no name)") + (row.key ? ` [${row.key}]` : "");
export const widerOf = (row) => names(row).slice(1).filter(Boolean).join(", ");

// An entry as it was shown. Its id alone may mean another by the time that it is chosen.
export const entryOf = ({ id, name, lat, lon }) => ({ id, name, lat, lon });

export const pointOf = (row) => ({ lat: row.geo_lat, lon: row.geo_lon });

// An entry's point is the gazetteer's. Only one that the places around it reveal is in doubt.
export const centreDoubtKm = (row) => !row.geo_id && row.centre_radius_km;
