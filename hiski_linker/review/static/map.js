// The map: the parish, its linked villages, the numbered entries and the gazetteer around them.

import { button, byId, element, joined } from "./dom.js";
import { layOut } from "./labels.js";
import { get, idOf, nameOf } from "./server.js";

const L = window.L;
const COLOURS = { linked: "#20776a", manual: "#4453b8", entry: "#b0a897", parish: "#4a443a" };
// The unseen outline makes a small dot easy to hit.
const ENTRY_DOT = {
  radius: 2.4,
  weight: 8,
  opacity: 0,
  fillOpacity: 0.8,
  fillColor: COLOURS.entry,
};
// No more names than this fit a screen, so no more are tried.
const MOST_BACKGROUND_NAMES = 400;
// The view takes in entries at least this likely, and at least this much ground.
const WORTH_A_VIEW = 0.05;
const LEAST_VIEW_KM = 16;

export class Atlas {
  #map = L.map("map", {
    preferCanvas: true,
    keyboard: false,
    zoomSnap: 0.5,
    maxZoom: 17,
    minZoom: 2,
  });
  #gazetteer = L.featureGroup().addTo(this.#map);
  #parish = L.layerGroup().addTo(this.#map);
  #numbered = L.layerGroup().addTo(this.#map);
  #names = L.layerGroup().addTo(this.#map);
  #labels = { numbered: [], parish: [], gazetteer: [] };
  #pins = [];
  #everywhere = [];
  #hasTiles = false;
  #looks = 0;
  #meridian = 0;
  #act;

  constructor(act) {
    this.#act = act;
    this.#map.attributionControl.setPrefix("Leaflet");
    this.#map.setView([50, 10], 3);
    L.control.scale({ imperial: false, position: "topright" }).addTo(this.#map);
    this.#map.on("moveend", () => this.#drawGazetteer().catch(act.complain));
    // One listener for thousands of dots.
    this.#gazetteer.bindTooltip((dot) => element("span", dot.options.entry.name));
    this.#gazetteer.on("click", ({ propagatedFrom: dot }) =>
      this.#map.openPopup(this.#offer(dot.options.entry), dot.getLatLng()),
    );
    // Listening first, so that a click on a dot or a pin places the point too.
    byId("map").addEventListener("click", (event) => this.#placeAt(event), true);
  }

  useTiles(url) {
    if (!url) return;
    const attribution = url.includes("openstreetmap.org")
      ? '© <a href="https://www.openstreetmap.org/copyright" target="_blank">OpenStreetMap</a> contributors'
      : "";
    const tiles = L.tileLayer(url, { attribution, className: "tiles" });
    tiles.once("tileload", () => {
      this.#hasTiles = true;
      this.#drawNames();
    });
    tiles.addTo(this.#map);
  }

  get placing() {
    return !byId("placing").hidden;
  }

  set placing(on) {
    byId("placing").hidden = !on;
    byId("map").classList.toggle("placing", on);
  }

  #placeAt(event) {
    if (!this.placing || this.#map.dragging.moved() || event.target.closest(".leaflet-control"))
      return;
    event.stopPropagation();
    const { lat, lng } = this.#map.mouseEventToLatLng(event).wrap();
    this.#act.place(Number(lat.toFixed(5)), Number(lng.toFixed(5)));
  }

  // Longitudes are kept on the parish's side of the 180th meridian.
  #at(lat, lon) {
    return L.latLng(lat, lon + 360 * Math.round((this.#meridian - lon) / 360));
  }

  show({ village, parish, parish_villages: villages, candidates }) {
    this.#meridian = parish.geo_lon ?? candidates[0]?.lon ?? this.#everywhere[0]?.geo_lon ?? 0;
    this.#map.closePopup();
    this.#parish.clearLayers();
    this.#labels.parish = [];
    if (parish.geo_lat !== null) this.#drawParish(parish);
    if (parish.contradicted) {
      this.#pin(
        this.#parish,
        this.#at(parish.recorded_lat, parish.recorded_lon),
        element("span.centre.recorded"),
        "Recorded point",
      );
    }
    for (const row of villages.filter(hasOwnPoint)) {
      const at = this.#at(row.geo_lat, row.geo_lon);
      if (village && idOf(row) === idOf(village)) {
        if (!row.geo_id) this.#pin(this.#parish, at, element("span.pin.placed", "✓"), nameOf(row));
        continue;
      }
      L.circleMarker(at, {
        radius: 5.5,
        color: "#fff",
        weight: 1.5,
        fillOpacity: 1,
        fillColor: COLOURS[row.geo_status],
      })
        .bindTooltip(element("span", nameOf(row), row.geo_name && ` → ${row.geo_name}`))
        .on("click", () => this.#act.open(row))
        .addTo(this.#parish);
      this.#labels.parish.push({ at, text: nameOf(row), kind: row.geo_status, gap: 8 });
    }
  }

  #drawParish(parish) {
    const centre = this.#at(parish.geo_lat, parish.geo_lon);
    if (parish.extent_km) {
      const style = {
        color: COLOURS.parish,
        weight: 1.2,
        dashArray: "5 6",
        fillOpacity: 0.04,
        interactive: false,
      };
      L.circle(centre, { radius: 1000 * parish.extent_km, ...style }).addTo(this.#parish);
    }
    this.#pin(this.#parish, centre, element("span.centre"), parish.parish ?? "Centre");
  }

  #pin(layer, at, html, text) {
    L.marker(at, { icon: icon(html), interactive: false, keyboard: false }).addTo(layer);
    this.#labels.parish.push({ at, text, kind: "parish", gap: 14 });
  }

  // `prominent` of them get a name too: the rest are too unlikely to deserve the room.
  number(entries, chosenId, prominent = entries.length) {
    this.#numbered.clearLayers();
    this.#labels.numbered = [];
    this.#pins = entries.map((entry, index) => {
      const at = this.#at(entry.lat, entry.lon);
      const kind = entry.id === chosenId ? ".chosen" : index < prominent ? "" : ".faint";
      if (index < prominent)
        this.#labels.numbered.push({ at, text: entry.name, kind: "candidate", gap: 16 });
      const html = element(`span.pin${kind}`, String(index + 1));
      return L.marker(at, { icon: icon(html), zIndexOffset: 50_000 - 100 * index, keyboard: false })
        .bindPopup(() => this.#offer(entry))
        .addTo(this.#numbered);
    });
    this.#drawNames();
  }

  highlight(rank) {
    this.#pins.forEach((pin, index) =>
      pin.getElement().classList.toggle("lit", index + 1 === rank),
    );
  }

  fit({ village, parish, parish_villages: villages, candidates }) {
    const likely = candidates.filter(
      (entry, index) => entry.probability >= WORTH_A_VIEW || (!index && parish.geo_lat === null),
    );
    const points = likely.map((entry) => this.#at(entry.lat, entry.lon));
    for (const row of (village ? [village] : villages).filter(hasOwnPoint))
      points.push(this.#at(row.geo_lat, row.geo_lon));
    const boxes = points.map((at) => at.toBounds(1000 * LEAST_VIEW_KM));
    if (parish.geo_lat !== null) {
      const width = Math.max(LEAST_VIEW_KM, 2 * parish.extent_km);
      boxes.push(this.#at(parish.geo_lat, parish.geo_lon).toBounds(1000 * width));
    }
    // With nothing to point at, show the whole project and not the previous place.
    this.#frame(
      boxes.length
        ? boxes
        : this.#everywhere.map((row) =>
            this.#at(row.geo_lat, row.geo_lon).toBounds(1000 * LEAST_VIEW_KM),
          ),
    );
  }

  #frame(boxes) {
    if (boxes.length)
      this.#map.fitBounds(
        boxes.reduce((all, box) => all.extend(box)),
        { padding: [16, 16], animate: false },
      );
  }

  knowParishes(parishes) {
    this.#everywhere = parishes.filter((row) => row.geo_lat !== null);
  }

  reveal(entry) {
    const at = this.#at(entry.lat, entry.lon);
    const view = this.#map.getBounds();
    if (!view.contains(at))
      this.#map.fitBounds(view.extend(at), { padding: [50, 50], animate: false });
  }

  #offer(entry) {
    return element(
      "div.offer",
      element("b", entry.name),
      element("p.quiet", joined(entry.type, entry.id)),
      button(".accept", () => this.#act.accept(entry), "Accept this entry"),
    );
  }

  async #drawGazetteer() {
    const look = ++this.#looks;
    byId("map").ariaBusy = "true";
    this.#drawNames();
    const view = this.#map.getBounds();
    const box = {
      south: view.getSouth(),
      west: view.getWest(),
      north: view.getNorth(),
      east: view.getEast(),
    };
    const { entries } = await get("entries", box);
    if (look !== this.#looks) return;
    this.#gazetteer.clearLayers();
    this.#labels.gazetteer = entries.map((entry) => {
      const at = this.#at(entry.lat, entry.lon);
      L.circleMarker(at, { ...ENTRY_DOT, entry })
        .addTo(this.#gazetteer)
        .bringToBack();
      return { at, text: entry.name, kind: "entry", gap: 6 };
    });
    this.#drawNames();
    byId("map").ariaBusy = "false";
  }

  #drawNames() {
    const { numbered, parish, gazetteer } = this.#labels;
    const named = new Set([...numbered, ...parish].map((label) => label.at.toString()));
    const background = this.#hasTiles
      ? []
      : gazetteer.filter((label) => !named.has(label.at.toString()));
    const stride = Math.ceil(background.length / MOST_BACKGROUND_NAMES);
    const tried = background.filter((_, index) => index % stride === 0);
    this.#names.clearLayers();
    for (const { at, html } of layOut(this.#map, [numbered, parish], tried)) {
      L.marker(at, {
        icon: icon(html),
        interactive: false,
        keyboard: false,
        zIndexOffset: -5000,
      }).addTo(this.#names);
    }
  }
}

const icon = (html) => L.divIcon({ html, className: "anchor", iconSize: [0, 0] });
const hasOwnPoint = (row) => row.geo_level === "village" || row.geo_id !== null;
