"""The tables of an analysed study, which its report shows and its folder holds."""

import json
from typing import Any

from verirl.stats import Effect
from verirl.stats.variance import POWER
from verirl.study.analysis import Analysis
from verirl.study.plan import Prediction
from verirl.study.table import Table, Value, shown


def study_tables(analysis: Analysis) -> dict[str, Table]:
    makers = (_confirmation, _effects, _predictions, _arms, _seeds, _deviations, _cells)
    return {table.name: table for table in (make(analysis) for make in makers)}


def _interval(effect: Effect | None) -> list[Value]:
    return [effect.estimate, effect.low, effect.high] if effect else [None] * 3


def _confirmation(analysis: Analysis) -> Table:
    rows: list[list[Value]] = []
    for one, found in analysis.confirmations.items():
        if not found:
            continue
        rows += (
            [
                *(one.arm, one.endpoint, one.claimed, name, len(effect.by_seed)),
                *(
                    *_interval(effect),
                    1 - effect.alpha,
                    effect.detectable or None,
                    str(found.verdict),
                ),
            ]
            for name, effect in found.contrasts.items()
        )
    return Table(
        "confirmation",
        "Confirmation",
        "On seeds that had no part in selecting the candidate. The shuffle keeps each group's "
        "process rewards and deals them to its completions at random.",
        [
            *("candidate", "endpoint", "claimed", "contrast", "seeds", "effect", "low", "high"),
            *("level", "detectable", "verdict"),
        ],
        rows,
    )


def _effects(analysis: Analysis) -> Table:
    header = ["endpoint", "arm", "control", "seeds", "effect", "low", "high", "p", "Holm p"]
    header += ["detectable", "problems-only low", "problems-only high"]
    rows: list[list[Value]] = [
        [
            *(one.endpoint, one.arm, analysis.plan.arms[one.arm].control, len(one.seeds)),
            *_interval(one.effect),
            *(one.effect.p if one.effect else None, one.holm_p, one.detectable),
            *_interval(one.problems_only)[1:],
        ]
        for one in sorted(analysis.comparisons, key=lambda one: one.holm_p is None)
    ]
    note = (
        "Arm minus control, with 95% intervals that count seeds and problems as random. Rows with "
        "a Holm p are the primary family; the rest are exploratory. Detectable is the true effect "
        f"that would be found with {POWER:.0%} power. A problems-only interval takes these "
        "policies as fixed, and says nothing of training them again."
    )
    return Table("effects", "Effects", note, header, rows)


def quantity(prediction: Prediction) -> str:
    """What a prediction's band is about."""
    if prediction.minus:
        return f"{prediction.endpoint} minus {prediction.minus}"
    return prediction.endpoint + (f" over {prediction.over}" if prediction.over else "")


def _predictions(analysis: Analysis) -> Table:
    header = ["prediction", "arm", "quantity", "band low", "band high", "estimate", "low", "high"]
    header += ["seeds inside", "judged by", "result"]
    rows: list[list[Value]] = [
        [
            *(one.name, one.arm, quantity(one.prediction), one.prediction.low, one.prediction.high),
            *_interval(one.effect),
            f"{one.check.seeds_inside} of {len(analysis.plan.seeds)}" if one.effect else None,
            *(one.prediction.by, str(one.check.status)),
        ]
        for one in analysis.predictions
    ]
    note = (
        "Held if the whole interval, or every seed, is in the band; failed if all lies beyond it."
    )
    return Table("predictions", "Predictions", note, header, rows)


def _arms(analysis: Analysis) -> Table:
    def mean(arm: str, endpoint: str) -> Value:
        seeds, values = analysis.paired([arm], endpoint)
        if len(seeds) == len(analysis.plan.seeds):
            return float(values.mean())
        return f"{shown(float(values.mean()))} (n={len(seeds)})" if seeds else None

    plan = analysis.plan
    rows: list[list[Value]] = [
        [arm, *(mean(arm, endpoint) for endpoint in plan.endpoints)] for arm in plan.arms
    ]
    note = "Means over the study's seeds, with their number where some have no value."
    return Table("arms", "Arms", note, ["arm", *plan.endpoints], rows)


def _seeds(analysis: Analysis) -> Table:
    rows: list[list[Value]] = []
    for cell in analysis.states:
        values = (analysis.value(*cell, endpoint) for endpoint in analysis.plan.endpoints)
        rows.append([*cell, *(None if x is None else float(x.mean()) for x in values)])
    note = "A value is absent if its cell is unfinished, or if the run has no such result."
    return Table("seeds", "Each seed", note, ["arm", "seed", *analysis.plan.endpoints], rows)


def _deviations(analysis: Analysis) -> Table:
    def setting(value: Any) -> Value:
        if isinstance(value, dict) and "recipe" in value:
            return "this arm"  # Its whole recipe would bury the other rows.
        return None if value is None else json.dumps(value, ensure_ascii=False)

    rows: list[list[Value]] = [
        [one.time, one.finished_cells, one.setting, setting(one.before), setting(one.after)]
        for one in analysis.folder.deviations
    ]
    note = "Edits to the study file or its recipes since the plan was frozen."
    header = ["time", "cells finished by then", "setting", "was", "is"]
    return Table("deviations", "Deviations", note, header, rows)


def _cells(analysis: Analysis) -> Table:
    rows: list[list[Value]] = []
    for cell, state in sorted(analysis.states.items(), key=lambda item: item[1] != "failed"):
        failures = analysis.folder.failures(cell)
        rows.append([f"runs/{cell}", state, len(failures), failures[-1] if failures else None])
    header = ["folder", "state", "failed attempts", "last failure"]
    return Table("cells", "Cells", "Each folder is an ordinary run.", header, rows)
