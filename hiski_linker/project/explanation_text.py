"""An explanation in words."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rapidfuzz.fuzz import ratio

from hiski_linker.project.decision_text import comment_text, decision_text
from hiski_linker.project.naming import Row, label
from hiski_linker.project.type_codes import with_types_in_words
from hiski_linker.wording import counted, percent

if TYPE_CHECKING:
    from hiski_linker.project.explanation import Explanation

# The weightiest few say where a parish is. The rest would bury them.
WITNESSES_SHOWN = 8
# The evidence is spelt out for the best candidate, and for the first rivals that have a chance.
CANDIDATES_IN_WORDS, LEAST_RIVAL = 3, 0.02
# A power of ten that would be printed as nought.
LEAST_EVIDENCE = 0.05


def outcome_text(explanation: "Explanation") -> str:
    """What became of the place, and where its point is."""
    node = explanation.node
    entry = f"{node['geo_name']} ({node['geo_id']})" if node["geo_id"] else node["geo_name"]
    how = f"Linked to {entry}" if entry else "Placed"
    sure = percent(node["geo_probability"])
    said = {
        "linked": f"{how}, with probability {sure}." if sure else f"{how} at its recorded point.",
        "ambiguous": "Ambiguous: no entry is likely enough.",
        "not_found": "Not found in the gazetteer.",
        "manual": f"Decided by a person: {entry}." if entry else "Decided by a person.",
    }[node["geo_status"]]
    if node["geo_lat"] is None:
        return f"{said} It has no point."
    point = node["geo_lat"], node["geo_lon"]
    lenders = [row for row in explanation.wider if (row["geo_lat"], row["geo_lon"]) == point]
    borrowed = f"that of {lenders[-1]['name']}, " if lenders and not entry else ""
    within = f", in {node['geo_within']}" if node["geo_within"] else ""
    return f"{said} Its point is {borrowed}{_point(node, node['geo_radius_km'])}{within}."


def wider_text(node: Row) -> str:
    """A few sentences on where a place with others in it was put."""
    name = f"The {node['level']} {node['name']}" if node["level"] else node["name"]
    links = f"{node['linked_children']:,} of its {counted(node['children'], 'place')} linked"
    if node["geo_lat"] is None:
        return f"{name} could not be placed: {links}."
    if node["geo_status"] not in ("linked", "manual"):
        return f"{name} has only a rough point, {_point(node, node['geo_radius_km'])}: {links}."
    how = "was placed by a person" if node["geo_status"] == "manual" else "lies"
    text = f"{name} {how} at {_point(node, node['centre_radius_km'])}: {links}."
    if node["extent_km"] is not None:
        text += f" Nine in ten of its places should lie within {node['extent_km']:.0f} km."
    return text


def _point(row: Row, radius_km: float | None) -> str:
    radius = f" (within {radius_km:.1f} km)" if radius_km else ""
    return f"{row['geo_lat']:.4f}, {row['geo_lon']:.4f}{radius}"


def explanation_text(explanation: "Explanation") -> str:
    return "\n".join(_lines(explanation))


def _lines(explanation: "Explanation") -> Iterator[str]:
    node = explanation.node
    yield f"{label(node)}: {counted(node['records'], 'record')}"
    yield from map(decision_text, explanation.decisions.iter_rows(named=True))
    yield from map(comment_text, explanation.comments.iter_rows(named=True))
    yield outcome_text(explanation)
    if explanation.candidates.height:
        yield ""
        yield from _candidate_lines(explanation)
        yield from _evidence_lines(explanation)
    for holder in [node] if node["children"] else explanation.wider[:1]:
        yield ""
        yield wider_text(holder)
        if holder["doubt"]:
            yield f"Worth checking: {holder['doubt'][0].lower()}{holder['doubt'][1:]}."
    if witnesses := explanation.witnesses.head(WITNESSES_SHOWN).to_dicts():
        yield "These did most to place it:"
        rows = [(w["name"], w["geo_name"], _number(w["witness"], ".2f")) for w in witnesses]
        yield from _table(("Place", "Linked to", "Weight"), rows, texts=2)


def _candidate_lines(explanation: "Explanation") -> Iterator[str]:
    node, candidates = explanation.node, with_types_in_words(explanation.candidates).to_dicts()
    rows = [
        (
            *(str(entry["rank"]), name_text(entry, node), entry["id"], entry["type"]),
            entry["within"],
            _number(entry["distance_km"], ",.1f"),
            percent(entry["probability"]),
            *(_number(entry[part], "+.1f") for part in ("spelling", "geography")),
        )
        for entry in candidates
    ]
    absent = percent(node["absent_probability"])
    rows.append(("", "Not in the gazetteer", "", "", "", "", absent, "", ""))
    wider = "".join(row["name"] for row in explanation.wider[:1])
    header = ("#", "Candidate", "Id", "Type", "In", f"Km from {wider}", "Probability")
    yield from _table((*header, "Spelling", "Geography"), rows, texts=5)
    if any(entry["spelling"] is not None for entry in candidates):
        yield "Each +1 makes an entry ten times likelier against absence."
    if node["geo_status"] == "manual":
        yield "These are the model's probabilities. The decision overrules them."
    if pooled(candidates, node):
        yield "Entries that are one place pool their probability."


def _evidence_lines(explanation: "Explanation") -> Iterator[str]:
    for entry in explanation.candidates.head(CANDIDATES_IN_WORDS).iter_rows(named=True):
        if entry["rank"] > 1 and entry["probability"] < LEAST_RIVAL:
            return
        telling = [
            f"  {power:+5.1f}  {sentence}"
            for sentence, power in explanation.evidence(entry["rank"])
            if abs(power) >= LEAST_EVIDENCE
        ]
        if telling:
            yield from ("", f"For and against {entry['rank']}, {entry['name']}:", *telling)


def name_text(entry: Row, node: Row) -> str:
    """A candidate's name, with any alternate that is nearer the record's: "Myllykylä (Kvarnby)"."""
    names = [entry["name"], *filter(None, (entry["alt_names"] or "").split("|"))]
    nearest = max(names, key=lambda name: ratio(node["name"].casefold(), name.casefold()))
    return nearest if nearest == entry["name"] else f"{entry['name']} ({nearest})"


def pooled(candidates: list[Row], node: Row) -> bool:
    """Whether the place's probability is visibly more than any one entry's."""
    best = max((entry["probability"] for entry in candidates), default=1)
    return node["geo_status"] != "manual" and (node["geo_probability"] or 0) > best + 0.005


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _table(header: Sequence[str], rows: Sequence[Sequence[Any]], texts: int) -> Iterator[str]:
    """Aligned lines: the first `texts` columns to the left. A blank column is left out."""
    columns = [
        [
            (cell or "").ljust(width) if number < texts else (cell or "").rjust(width)
            for cell in cells
        ]
        for number, cells in enumerate(zip(header, *rows, strict=True))
        if any(cells[1:]) and (width := max(len(cell or "") for cell in cells))
    ]
    for row in zip(*columns, strict=True):
        yield f"  {'  '.join(row)}".rstrip()
