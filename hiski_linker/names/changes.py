"""Spelling changes as people would name them: ck for kk, w for v."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from rapidfuzz.distance import Indel

SHOWN = 30


def commonest_changes(modern: Iterable[str], written: Iterable[str]) -> list[dict[str, Any]]:
    """The changes seen in at least two of these modern names, each with an example."""
    names: dict[tuple[str, str], set[str]] = defaultdict(set)
    examples: dict[tuple[str, str], tuple[int, str]] = {}
    for new, old in sorted(zip(modern, written, strict=True)):
        edits = _differences(new, old)
        for start, end, old_start, old_end in edits:
            gap = start == end or old_start == old_end
            # Show the neighbouring letter where one side would be empty, or half a double letter.
            before = int(start > 0 and (gap or new[start - 1] == new[start]))
            doubled = 0 < end < len(new) and new[end] == new[end - 1]
            after = int(not before and (gap or doubled))
            change = (
                new[start - before : end + after],
                old[max(old_start - before, 0) : old_end + after],
            )
            names[change].add(new)
            if change not in examples or len(edits) < examples[change][0]:
                examples[change] = len(edits), f"{old.capitalize()} for {new.capitalize()}"
    counts = Counter({change: len(own) for change, own in names.items()})
    return [
        {"modern": new, "written": old, "count": count, "example": examples[new, old][1]}
        for (new, old), count in counts.most_common(SHOWN)
        if count > 1
    ]


def _differences(new: str, old: str) -> list[tuple[int, int, int, int]]:
    """Where the names differ between the letters that they share: start and end in each."""
    found, at, old_at = [], 0, 0
    for block in Indel.opcodes(new, old).as_matching_blocks():
        if (at, old_at) != (block.a, block.b):
            found.append((at, block.a, old_at, block.b))
        at, old_at = block.a + block.size, block.b + block.size
    return found
