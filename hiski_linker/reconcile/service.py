"""From queries to their candidates. No query affects another."""

from collections.abc import Sequence

from hiski_linker.linking.tables import MAX_NAME_LETTERS
from hiski_linker.project.naming import Row
from hiski_linker.reconcile.entities import Entity
from hiski_linker.reconcile.queries import Query
from hiski_linker.reconcile.sources import Source

MOST_PARTS = 12  # of a path: an address has half as many
LEAST_PROBABILITY = 0.001  # a less likely rival is only clutter in a cell
MOST_SUGGESTED = 100


def answer(source: Source, queries: Sequence[Query]) -> list[list[Entity]]:
    """Each query's candidates, as entities that also have `probability` and `sure`."""
    entities = source.entities()
    ids = [wider.entry_id for query in queries for wider in query.wider if wider.entry_id]
    known = entities.by_id([*ids, *(query.text.strip() for query in queries)])
    found = [_by_id(query, known) for query in queries]
    paths = {n: _path(query, known) for n, query in enumerate(queries) if not found[n]}
    paths = {number: path for number, path in paths.items() if path}
    for number, rows in zip(paths, source.candidates(list(paths.values())), strict=True):
        found[number] = rows[:1] + [r for r in rows[1:] if r["probability"] >= LEAST_PROBABILITY]
    found = [rows[: query.limit] for rows, query in zip(found, queries, strict=True)]
    known = entities.by_id([row["id"] for rows in found for row in rows])
    return [[known[row["id"]] | row for row in rows] for rows in found]


def suggest(source: Source, prefix: str) -> list[Entity]:
    """The entities most like a name that is being typed. Those that begin so come first."""
    ids = source.search(prefix, MOST_SUGGESTED)["id"].to_list()
    known, typed = source.entities().by_id(ids), prefix.casefold()

    def begins_otherwise(entity: Entity) -> bool:
        names = (entity["name"], *entity.get("alt_names", ()))
        return entity["id"] != prefix and not any(n.casefold().startswith(typed) for n in names)

    return sorted((known[each] for each in ids), key=begins_otherwise)


def warm_up(source: Source) -> None:
    """Load now what the first query and the first suggestion would otherwise wait for."""
    answer(source, [Query("a", [], 1)])
    suggest(source, "a")


def _by_id(query: Query, known: dict[str, Entity]) -> list[Row]:
    """Some gazetteers use names as ids, and a bare number may be a house's or a page's."""
    entity = known.get(query.text.strip())
    if not entity or query.wider or entity["id"].casefold() == entity["name"].casefold():
        return []
    return [{"id": entity["id"], "probability": 1.0, "sure": not entity["id"].isdigit()}]


def _path(query: Query, known: dict[str, Entity]) -> list[str]:
    """Its names, finest first, or none if it cannot be a place."""
    names = [query.text]
    for wider in query.wider:
        entity = known.get(wider.entry_id or "", {})
        names.append(wider.name or entity.get("name", ""))
        if wider is query.wider[-1]:
            names.append(entity.get("within") or "")  # which of its namesakes was meant
    path = [" ".join(part.split()) for part in ",".join(names).split(",") if part.strip()]
    too_long = len(path) > MOST_PARTS or any(len(name) > MAX_NAME_LETTERS for name in path)
    return [] if too_long else path
