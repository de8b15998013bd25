// The list on the left. Decisions update its rows but not their order, so nothing jumps.

import { STATUSES, button, byId, counted, element, fill, joined, number, percent } from "./dom.js";
import { get, idOf, nameOf, parishOf } from "./server.js";

const PAGE = 200;
const SURE_ENOUGH = 0.9;

export class Queue {
  #rows = [];
  #items = new Map();
  #position = -1;
  #limit = PAGE;
  #loads = 0;
  #open;

  constructor(open, changed) {
    this.#open = open;
    for (const filter of [byId("status-filter"), byId("parish-filter")]) {
      filter.onchange = changed;
      // Once the mouse has chosen, the keys are for deciding again.
      filter.onpointerdown = () =>
        filter.addEventListener("change", () => filter.blur(), { once: true });
    }
  }

  offerParishes(parishes) {
    const title = (row) => [row.parish || "(no parish)", row.region].filter(Boolean).join(", ");
    const options = parishes.map((row) => new Option(title(row), JSON.stringify(parishOf(row))));
    const collator = new Intl.Collator();
    byId("parish-filter").append(...options.sort((a, b) => collator.compare(a.text, b.text)));
  }

  get #parish() {
    return JSON.parse(byId("parish-filter").value || "{}");
  }

  async load() {
    this.#limit = PAGE;
    this.#rows = [];
    this.#items.clear();
    this.#position = -1;
    fill(byId("queue"));
    await this.more();
    if (!this.#rows.length)
      fill(byId("queue"), element("li.empty", "Nothing here. Try another filter."));
    return this.#rows[0];
  }

  async more() {
    const load = ++this.#loads;
    const rows = await this.#fetch();
    if (load !== this.#loads) return;
    for (const row of rows.filter((row) => !this.#items.has(idOf(row)))) {
      const item = element("li", this.#entry(row));
      this.#items.set(idOf(row), { item, position: this.#rows.push(row) - 1 });
      byId("queue").append(item);
    }
    byId("more").hidden = rows.length < this.#limit;
    this.#limit += PAGE;
  }

  async #fetch() {
    const status = byId("status-filter").value;
    if (status !== "parishes") {
      return (await get("queue", { ...this.#parish, status, limit: this.#limit })).villages;
    }
    const chosen = byId("parish-filter").value;
    const { parishes } = await get("project");
    return parishes.filter((row) => !chosen || idOf(row) === chosen).slice(0, this.#limit);
  }

  async count() {
    const counts = await get("counts", this.#parish);
    const total = ([status, name]) =>
      element(
        `span.${status}`,
        element("i.dot"),
        element("b", number(counts[status])),
        name.toLowerCase(),
      );
    fill(byId("counts"), Object.entries(STATUSES).map(total));
  }

  update(rows) {
    for (const row of rows) {
      const listed = this.#items.get(idOf(row));
      if (!listed) continue;
      this.#rows[listed.position] = row;
      fill(listed.item, this.#entry(row));
    }
  }

  has(place) {
    return this.#items.has(idOf(place));
  }

  // A place that is not listed leaves the position alone, so the queue goes on where it was.
  mark(place) {
    byId("queue").querySelector("[aria-current]")?.removeAttribute("aria-current");
    const listed = this.#items.get(idOf(place));
    if (!listed) return;
    this.#position = listed.position;
    listed.item.setAttribute("aria-current", "true");
    listed.item.scrollIntoView({ block: "nearest" });
  }

  async neighbour(step) {
    if (this.#position + step >= this.#rows.length && !byId("more").hidden) await this.more();
    return this.#rows[this.#position + step];
  }

  #entry(row) {
    const isVillage = Boolean(row.village);
    const chance =
      row.geo_status !== "linked"
        ? STATUSES[row.geo_status]
        : "village" in row
          ? percent(row.geo_probability)
          : "Placed";
    const isUnsure =
      row.geo_status === "linked" && (row.doubt || (row.geo_probability ?? 1) < SURE_ENOUGH);
    const within = isVillage ? row.parish : row.region;
    return button(
      isUnsure ? ".unsure" : `.${row.geo_status}`,
      () => this.#open(row),
      element("i.dot", { title: STATUSES[row.geo_status] }),
      element("span.name", nameOf(row), row.key && element("span.quiet", ` [${row.key}]`)),
      element("span.chance", chance),
      element("span.where", joined(within, counted(row.records, "record"), row.doubt)),
    );
  }
}
