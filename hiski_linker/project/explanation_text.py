"""An explanation in words."""

from collections.abc import Iterator, Sequence
from typing import Any

from rapidfuzz.fuzz import ratio

from hiski_linker.project.decision_text import decision_text
from hiski_linker.project.decisions import Row
from hiski_linker.project.explanation import Explanation
from hiski_linker.project.stored_run import label
from hiski_linker.project.type_codes import with_types_in_words
from hiski_linker.wording import counted, percent

# The weightiest few say where a parish is. The rest would bury them.
WITNESSES_SHOWN = 8


def outcome_text(row: Row) -> str:
    """One sentence on what became of a village."""
    entry = f"{row['geo_name']} ({row['geo_id']})" if row["geo_id"] else row["geo_name"]
    said = {
        "linked": f"Linked to {entry}, with probability {percent(row['geo_probability'])}.",
        "ambiguous": "Ambiguous: no entry is likely enough.",
        "not_found": "Not found in the gazetteer.",
        "manual": f"Decided by a person: {entry}." if entry else "Decided by a person.",
    }[row["geo_status"]]
    if row["geo_lat"] is None:
        return f"{said} It has no point."
    stands_for = {"parish": "its parish's centre, ", "region": "its region's centre, "}
    borrowed = stands_for.get(row["geo_level"], "") if row["village"] else ""
    return f"{said} Its point is {borrowed}{_point(row)}."


def parish_text(parish: Row) -> str:
    """A few sentences on where a parish was placed."""
    if parish["parish"] is None:
        return "The records name no parish for it."
    links = f"{parish['linked']:,} of its {counted(parish['villages'], 'village')} linked"
    if parish["geo_lat"] is None:
        return f"The parish could not be placed: {links}."
    if parish["geo_level"] == "region":
        return f"The parish has only its region's centre, {_point(parish)}: {links}."
    how = "was placed by a person" if parish["geo_status"] == "manual" else "lies"
    text = f"The parish {how} at {_point(parish)}: {links}."
    if parish["extent_km"] is not None:
        text += f" Nine in ten of its villages should lie within {parish['extent_km']:.0f} km."
    if parish["contradicted"]:
        text += " They contradict its recorded point."
    return text


def _point(row: Row) -> str:
    radius = f" (within {row['geo_radius_km']:.1f} km)" if row["geo_radius_km"] else ""
    return f"{row['geo_lat']:.4f}, {row['geo_lon']:.4f}{radius}"


def explanation_text(explanation: Explanation) -> str:
    return "\n".join(_lines(explanation))


def _lines(explanation: Explanation) -> Iterator[str]:
    village, parish = explanation.village, explanation.parish
    yield f"{label(explanation.place.names)}: {counted((village or parish)['records'], 'record')}"
    yield from map(decision_text, explanation.decisions.iter_rows(named=True))
    if village:
        yield outcome_text(village)
        yield ""
        yield from _candidate_lines(with_types_in_words(explanation.candidates).to_dicts(), village)
        if village["village"] is None:
            return
        yield ""
    yield parish_text(parish)
    witnesses = explanation.witnesses.head(WITNESSES_SHOWN).to_dicts()
    if witnesses:
        yield "These villages did most to place it:"
        rows = [(w["village"], w["geo_name"], _number(w["witness"], ".2f")) for w in witnesses]
        yield from _table(("Village", "Linked to", "Weight"), rows, texts=2)


def _candidate_lines(candidates: list[Row], village: Row) -> Iterator[str]:
    rows = [
        (
            *(str(entry["rank"]), name_text(entry, village), entry["id"], entry["type"]),
            _number(entry["distance_km"], ",.1f"),
            percent(entry["probability"]),
            *(_number(entry[part], "+.1f") for part in ("spelling", "geography")),
        )
        for entry in candidates
    ]
    absent = percent(village["absent_probability"])
    rows.append(("", "Not in the gazetteer", "", "", "", absent, "", ""))
    header = ("#", "Candidate", "Id", "Type", "Km from parish", "Probability")
    yield from _table((*header, "Spelling", "Geography"), rows, texts=4)
    if any(entry["spelling"] is not None for entry in candidates):
        yield "Each +1 of spelling or geography makes an entry ten times likelier against absence."
    if village["geo_status"] == "manual":
        yield "These are the model's probabilities. The decision overrules them."
    if pooled(candidates, village):
        yield "Entries that are one place pool their probability."


def name_text(entry: Row, village: Row) -> str:
    """A candidate's name, with any alternate that is nearer the record's: "Myllykylä (Kvarnby)"."""
    names = [entry["name"], *filter(None, (entry["alt_names"] or "").split("|"))]
    written = (village["village"] or village["parish"] or "").casefold()
    nearest = max(names, key=lambda name: ratio(written, name.casefold()))
    return nearest if nearest == entry["name"] else f"{entry['name']} ({nearest})"


def pooled(candidates: list[Row], village: Row) -> bool:
    """Whether the village's probability is visibly more than any one entry's."""
    best = max((entry["probability"] for entry in candidates), default=1)
    return village["geo_status"] != "manual" and (village["geo_probability"] or 0) > best + 0.005


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _table(header: Sequence[str], rows: Sequence[Sequence[Any]], texts: int) -> Iterator[str]:
    """Aligned lines: the first `texts` columns to the left, and the numbers to the right."""
    cells = [[cell or "" for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        aligned = (
            cell.ljust(width) if column < texts else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield f"  {'  '.join(aligned)}".rstrip()
