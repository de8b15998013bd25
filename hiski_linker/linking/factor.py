"""What a factor is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hiski_linker.gazetteer.areas import ENTRY
from hiski_linker.linking.candidates.entries import Candidates
from hiski_linker.linking.candidates.spelling import Matches, Scores
from hiski_linker.linking.geography.given import Given
from hiski_linker.linking.model import Parameters
from hiski_linker.linking.state import State
from hiski_linker.names.forms import SHORTENED
from hiski_linker.solver.arrays import Bools, Floats, Ints, frozen, group_sum


@frozen
class Evidence:
    state: State
    scores: Scores
    given: Given
    candidates: Candidates
    odds: Floats  # of each candidate, from its spelling alone
    matches: Matches
    # For each match.
    candidate_of_match: Ints
    part: Floats  # of its candidate's odds
    match_class: Ints
    # For each candidate.
    strongest: Ints  # its likeliest match, or -1 for one that only a person named

    @cached_property
    def is_whole(self) -> Bools:
        """Whether each candidate has a name that the record gives whole, whatever its accents.

        Kind words come and go, but Kansas City and Kansas Territory are not Kansas.
        """
        return self._any(self._whole_matches)

    @cached_property
    def is_main_name(self) -> Bools:
        """Whether that is its main name."""
        matcher = self.scores.matcher
        is_alternate = matcher.gazetteer.names.alternate[matcher.modern.name[self.matches.modern]]
        return self._any(self._whole_matches & ~is_alternate)

    @cached_property
    def is_old_land(self) -> Bools:
        gazetteer = self.state.task.gazetteer
        return np.asarray(
            gazetteer.within.own_area[self.candidates.entry] >= gazetteer.areas.nested
        )

    @cached_property
    def _whole_matches(self) -> Bools:
        matcher, matches = self.scores.matcher, self.matches
        written_lost, modern_lost = matcher.lost_words(matches)
        is_cut = ((self.candidates.rank == ENTRY) | self.is_old_land)[
            self.candidate_of_match
        ] & matcher.modern.is_kind(matches.modern, *SHORTENED)
        return matcher.pairs.same_letters[matches.pair] & ~(written_lost | modern_lost | is_cut)

    def _any(self, of_matches: Bools) -> Bools:
        return np.bincount(self.candidate_of_match[of_matches], minlength=len(self.odds)) > 0

    def over_matches(self, values: Floats) -> Floats:
        """For each candidate, the mean of a factor over its matches."""
        mean = group_sum(self.candidate_of_match, self.part * values, len(self.odds))
        return np.where(self.strongest >= 0, mean, 1)

    def of_strongest(self, values: Ints, otherwise: int) -> Ints:
        return np.append(values, otherwise)[self.strongest]

    def by_match(self, belief: Floats) -> Floats:
        """Each candidate's belief, divided among its matches."""
        return belief[self.candidate_of_match] * self.part


@dataclass(frozen=True)
class Factor:
    """What one factor says of each candidate.

    `learn` is given the beliefs that follow. What it returns is saved with the model, and the next
    stage reads it with `evidence.state.model.of_factor(__name__, prior)`.
    """

    odds: Floats
    learn: Callable[["Beliefs"], Parameters] | None = None


@dataclass(frozen=True)
class Beliefs:
    candidate: Floats  # in each, as people decided
    kind: Floats  # (nodes, 4): that each is named, a position, missing or beyond the gazetteer
