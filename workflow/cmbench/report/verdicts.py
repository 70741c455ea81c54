"""What our data say about a paper's claim. The rules that both studies share are here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

AGREES, DISAGREES, INCONCLUSIVE, NOT_RUN = VERDICTS = ("agrees", "disagrees", "inconclusive", "not run")
ALIKE, DIFFERENT = "alike", "different"
LEVEL = 0.05


@dataclass(frozen=True)
class Finding:
    """`link` leads from the results folder to our figure. `run` is empty where no model was needed.

    `unplanned` is the contrast behind it, if the run's plan did not have that one.
    """

    verdict: str
    ours: str
    why: str
    link: str = ""
    run: str = ""
    unplanned: Mapping[str, Any] | None = None


def not_run(why: str) -> Finding:
    return Finding(NOT_RUN, "", why)


def by_direction(contrast: Mapping[str, Any]) -> tuple[str, str]:
    """For a claim that the first arm is ahead: the verdict and its reason. The p is nominal, as in the paper."""
    if contrast["p"] >= LEVEL or not contrast["difference"]:
        return INCONCLUSIVE, f"The test does not reach p < {LEVEL} in either direction."
    adjusted = " It does not survive Holm's adjustment." if contrast.get("p_holm", 0) >= LEVEL else ""
    if contrast["difference"] > 0:
        return AGREES, f"The difference is in the claimed direction, with p < {LEVEL}.{adjusted}"
    return DISAGREES, f"The difference is in the other direction, with p < {LEVEL}.{adjusted}"


def beats_guessing(arm: Mapping[str, Any]) -> bool:
    """Whether an arm's whole interval lies above what guessing scores."""
    return bool(arm["items"] and arm["ci_low"] > arm["guess"])


def likeness(contrast: Mapping[str, Any], margin: float, arms: Iterable[Mapping[str, Any]]) -> tuple[str, str]:
    """Whether two arms are alike, different or neither, and why. `arms` are all the rows of their run's table."""
    within = f"within {100 * margin:g} points of zero"
    if contrast["items"] and -margin <= contrast["ci_low"] and contrast["ci_high"] <= margin:
        if any(map(beats_guessing, arms)):
            return ALIKE, f"The whole interval lies {within}."
        return INCONCLUSIVE, "The two are close, but so would any two arms be for a model that only guesses."
    if contrast["p"] >= LEVEL:
        return INCONCLUSIVE, f"No difference shows, but the interval is too wide to lie {within}."
    if contrast["ci_low"] <= 0 <= contrast["ci_high"]:
        return INCONCLUSIVE, f"The test gives p < {LEVEL}, but the interval holds zero and does not lie {within}."
    return DIFFERENT, f"The two differ, with p < {LEVEL}, and the interval is not {within}."


def by_majority(holding: int, cases: int) -> str:
    return AGREES if 2 * holding > cases else DISAGREES if 2 * holding < cases else INCONCLUSIVE
