"""Spelling changes as people would name them: ck for kk, w for v."""

from collections import Counter
from typing import Any

import polars as pl
from rapidfuzz.distance import Levenshtein

SHOWN = 30


def commonest_changes(modern: pl.Series, written: pl.Series) -> list[dict[str, Any]]:
    """The changes seen in at least two of these pairs of names, each with an example."""
    counts: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], tuple[int, str]] = {}
    for new, old in sorted(zip(modern, written, strict=True)):
        edits = [edit for edit in Levenshtein.opcodes(new, old) if edit.tag != "equal"]
        for tag, start, end, old_start, old_end in edits:
            # Show the neighbouring letter where one side would be empty, or half a double letter.
            before = int(start > 0 and (tag != "replace" or new[start - 1] == new[start]))
            doubled = 0 < end < len(new) and new[end] == new[end - 1]
            after = int(not before and (tag != "replace" or doubled))
            change = (
                new[start - before : end + after],
                old[max(old_start - before, 0) : old_end + after],
            )
            counts[change] += 1
            if change not in examples or len(edits) < examples[change][0]:
                examples[change] = len(edits), f"{old.capitalize()} for {new.capitalize()}"
    return [
        {"modern": new, "written": old, "count": count, "example": examples[new, old][1]}
        for (new, old), count in counts.most_common(SHOWN)
        if count > 1
    ]
