"""What the curve study correlates across: speakers where there are enough of them, and else tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.studies.tokens import Token


@dataclass(frozen=True)
class Design:
    cases: str  # "speakers" or "tokens"
    fewest_cases: int  # that a label needs
    components: int  # of each feature's curve


_PAPER = Design("speakers", 10, 2)
_TOKENS = Design("tokens", 10, 2)
# Four variables a side would fit eight cases perfectly, whatever the data.
_FEW_SPEAKERS = Design("speakers", 8, 1)


@dataclass(frozen=True)
class Cases:
    """One label's cases."""

    curves: dict[str, np.ndarray]  # cases × points, for each feature
    blocks: np.ndarray  # cases change places only with those of the same block

    def __len__(self) -> int:
        return len(self.blocks)


def choose_cases(tokens: Sequence[Token], features: Sequence[str]) -> tuple[Design, dict[str, Cases]]:
    """The paper's design if a label has its ten speakers, and else the design that serves most labels."""
    by_label: dict[str, list[Token]] = {}
    for token in sorted(tokens, key=lambda token: token.label):
        by_label.setdefault(token.label, []).append(token)

    def cases_of(design: Design) -> dict[str, Cases]:
        cases = {label: _cases(own, features, design) for label, own in by_label.items()}
        return {label: own for label, own in cases.items() if len(own) >= design.fewest_cases}

    if cases := cases_of(_PAPER):
        return _PAPER, cases
    choices = {design: cases_of(design) for design in (_TOKENS, _FEW_SPEAKERS)}
    design = max(choices, key=lambda design: len(choices[design]))
    if not choices[design]:
        raise TonguetraceError(
            f"no label has voiced tokens with a face from {_FEW_SPEAKERS.fewest_cases} speakers, "
            f"or {_TOKENS.fewest_cases} of them from speakers who repeat it"
        )
    return design, choices[design]


def _cases(tokens: Sequence[Token], features: Sequence[str], design: Design) -> Cases:
    """Each speaker's mean token; or each token less that mean, of speakers who have more than one."""
    names, speakers = np.unique([token.speaker for token in tokens], return_inverse=True)
    curves = {name: np.array([token.curves[name] for token in tokens]) for name in features}
    means = {
        name: np.array([values[speakers == speaker].mean(axis=0) for speaker in range(len(names))])
        for name, values in curves.items()
    }
    if design.cases == "speakers":
        return Cases(means, np.zeros(len(names), int))
    repeated = np.bincount(speakers)[speakers] > 1
    deviations = {name: (values - means[name][speakers])[repeated] for name, values in curves.items()}
    return Cases(deviations, speakers[repeated])
