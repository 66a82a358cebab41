"""The charts of a run report: which there are, and what each is called."""

from collections.abc import Sequence

from verirl.report.charts import Chart, Section, Trace, plain
from verirl.report.history import CURVE_POINTS, History, Snapshot

ALARMS = ("collapse", "no_reward", "drift")
_MOST_IN_LEGEND = 6

# By the part of a metric's name before the slash. Other prefixes get a section of their own.
_SECTIONS = {
    "washout": ("Washout", "How much of the process reward reaches the advantages."),
    "drift": ("Drift", "Per completion. Lines that multiply while accuracy falls game the reward."),
    "": ("Training", f"On the training batches, averaged down to at most {CURVE_POINTS} points."),
    "rewards": ("Reward parts", "Each part's mean, before it is weighted."),
    "shaping_size": ("Bonuses", "The mean size of each term that is added to the outcome."),
    "sokoban": ("Verdicts", "Shares of the training batches, by the solver's verdict."),
    "seconds": ("Time", "Seconds per step."),
}
_NOTES = {
    "hit_rate": "Share of samples that are solvable and in range",
    "usable": "Really different hits per sample",
    "distinct": "Share of hits that are no exact copy",
    "hamming": "Share of squares in which two hits differ",
    "nearest": "The same, to the nearest other hit",
    "spread_box": "Effective number of squares that boxes use",
    "spread_goal": "Effective number of squares that goals use",
    "kl": "Divergence from the reference policy",
    "entropy": "Of the policy, per token",
    "clipped_share": "Tokens clipped or masked by the objective",
    "zero_advantage_share": "Groups that give no gradient",
    "all_wrong_share": "Groups with no right answer",
    "mixed_share": "Groups with right and wrong answers",
    "all_right_share": "Groups with no wrong answer",
    "process_differs_share": "Groups whose process scores differ",
    "zero_advantage_differing_share": "Zero-advantage groups whose process scores differ",
    "all_wrong_shift": "Mean change of an advantage, all-wrong groups",
    "mixed_shift": "Mean change of an advantage, mixed groups",
    "all_right_shift": "Mean change of an advantage, all-right groups",
    "mixed_relative_shift": "Median change relative to the outcome's advantage",
    "mixed_differing_relative_shift": "The same, where process scores differ",
    "process_share": "The process term's share of the advantage",
}


def headline(runs: Sequence[History]) -> list[Chart]:
    """Reward and variety over the snapshots, and the one against the other."""
    legend = 1 < len(runs) <= _MOST_IN_LEGEND
    charts = []
    for field, title in (("reward", "Reward"), ("variety", "Variety")):
        if traces := [trace for run in runs for trace in _snapshot_traces(run, field)]:
            note = "On fresh samples at each snapshot"
            if any("text" in trace for trace in traces):
                note += "; a cross marks an alarm"
            charts.append(Chart(title, traces, note, y_title=field, legend=legend, from_zero=True))
    if traces := [trace for run in runs for trace in _front_traces(run)]:
        note = "Each dot is a snapshot; the line is the Pareto front"
        charts.append(Chart("The trade-off", traces, note, "reward", "variety", legend, True))
    return charts


def _snapshot_traces(run: History, field: str) -> list[Trace]:
    points = {s.step: getattr(s, field) for s in run.snapshots if getattr(s, field) is not None}
    if not points:
        return []
    traces = [run.series.trace(list(points), list(points.values()))]
    if alarms := [event for event in run.events if event.get("kind") in ALARMS]:
        nearest = [min(points, key=lambda step: abs(step - event["step"])) for event in alarms]
        traces.append(
            run.series.trace(
                [event["step"] for event in alarms],
                [points[step] for step in nearest],
                mode="markers",
                marker={"symbol": "x", "size": 11, "color": run.series.colour},
                text=[plain(event["kind"]) for event in alarms],
                hovertemplate="%{text} at step %{x}<extra>%{fullData.name}</extra>",
                showlegend=False,
            )
        )
    return traces


def _front_traces(run: History) -> list[Trace]:
    def trace(snapshots: Sequence[Snapshot], **style: object) -> Trace:
        return run.series.trace(
            [snapshot.reward or 0.0 for snapshot in snapshots],
            [snapshot.variety for snapshot in snapshots],
            customdata=[snapshot.step for snapshot in snapshots],
            hovertemplate="step %{customdata}: reward %{x:.2f}, variety %{y:.2f}"
            "<extra>%{fullData.name}</extra>",
            cliponaxis=False,
            **style,
        )

    if not run.front:
        return []
    colour = run.series.colour
    known = [s for s in run.snapshots if s.reward is not None and s.variety is not None]
    traces = [
        trace(known, mode="markers", marker={"color": colour}, opacity=0.3, showlegend=False),
        trace(run.front, mode="lines+markers", marker={"color": colour, "size": 7}),
    ]
    if run.knee:
        ring = {"symbol": "circle-open", "size": 18, "color": colour, "line": {"width": 2}}
        traces.append(
            trace(
                [run.knee],
                mode="markers+text",
                marker=ring,
                text=["knee"],
                textposition="bottom left",
                textfont={"color": colour},
                showlegend=False,
            )
        )
    return traces


def sections(runs: Sequence[History]) -> list[Section]:
    """A chart for every measure and metric that any of the runs has."""
    measured = Section("Measures", "On fresh samples at each snapshot.")
    for name in measure_names(runs):
        traces = [
            run.series.trace([s.step for s in run.snapshots], run.values(name)) for run in runs
        ]
        measured.charts.append(Chart(name, traces, _NOTES.get(name, ""), from_zero=True))

    by_prefix = {prefix: Section(*words) for prefix, words in _SECTIONS.items()}
    warmup = Section("Warm-up", "Supervised training before GRPO.")
    logged = dict.fromkeys(key for run in runs for key in run.curves)
    for phase, name in sorted(logged, key=lambda key: key[1] != "reward"):
        traces = [
            run.series.trace(*run.curves[phase, name])
            for run in runs
            if (phase, name) in run.curves
        ]
        if phase == "warmup":
            warmup.charts.append(Chart(name, traces))
            continue
        prefix, title = name.split("/", 1) if "/" in name else ("", name)
        note = _NOTES.get(name.removeprefix("washout/"), "")
        chart = Chart(title, traces, note, from_zero=bool(prefix) or name.endswith("_share"))
        by_prefix.setdefault(prefix, Section(prefix)).charts.append(chart)
    return [section for section in (measured, *by_prefix.values(), warmup) if section.charts]


def measure_names(runs: Sequence[History]) -> list[str]:
    named = (s.measures.items() for run in runs for s in run.snapshots)
    return list(
        dict.fromkeys(name for pairs in named for name, value in pairs if value is not None)
    )
