"""Matches of names, summed into each mention's candidate entries."""

from dataclasses import dataclass

from hiski_linker.adapters.villages.joint.matching import Matches, Scores
from hiski_linker.adapters.villages.options import Options
from hiski_linker.solver.arrays import Floats, Ints, group_argmax, group_sum
from hiski_linker.solver.numbering import number


@dataclass(frozen=True)
class Evidence:
    matches: Matches
    option: Ints  # of each match
    part: Floats  # each match's share of its option's odds
    options: Options
    strongest: Matches  # each option's likeliest

    @classmethod
    def of(cls, scores: Scores, matches: Matches, points: Floats) -> "Evidence":
        written, modern = scores.matcher.written, scores.matcher.modern
        keys, option = number(written.owner[matches.written] << 32 | modern.owner[matches.modern])
        parts = scores.odds(matches)
        odds, entry = group_sum(option, parts, len(keys)) + 1e-200, keys & 0xFFFFFFFF
        options = Options(keys >> 32, entry, points[entry], odds)
        strongest = matches.take(group_argmax(option, parts, len(keys)))
        return cls(matches, option, parts / odds[option], options, strongest)

    def by_match(self, belief: Floats) -> Floats:
        """Each option's belief, divided among its matches."""
        return belief[self.option] * self.part
