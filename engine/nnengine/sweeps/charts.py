"""An experiment's charts as Plotly's JSON, for the page and for notebooks alike."""

from math import log10
from typing import Any

import numpy as np

from nnengine.errors import Refused
from nnengine.export.escaping import in_plotly
from nnengine.sweeps.findings import Findings
from nnengine.sweeps.measures import MEASURES
from nnengine.sweeps.trial import CURVE_POINTS, Outcome
from nnengine.training.setup import spread_over

Chart = dict[str, Any]

# Mid-tones, which can be read on a light page and on a dark one.
_COLOURS = ["47,134,222", "232,137,12", "0,158,115", "204,95,163", "142,98,208", "160,140,70", "86,180,233"]
_DASHES = ["solid", "dash", "dot"]


def loss_chart(findings: Findings, column: int = 0) -> Chart:
    """Each case's median training loss, in a band that holds the middle 80% of its seeds.

    Where two settings vary, `column` is the position of the second one's value.
    """
    axes = findings.plan.axes
    columns = len(axes[1].values) if len(axes) == 2 else 1
    if not 0 <= column < columns:
        raise Refused(f"column is {column}; the number of columns is {columns}, and they count from 0.")
    cases = list(zip(findings.plan.cases, findings.by_case(), strict=True))[column::columns]
    bands, lines, lowest, highest = [], [], np.inf, 0.0
    for n, (case, outcomes) in enumerate(cases):
        if not (sound := [o for o in outcomes if o.status != "diverged" and None not in o.losses]):
            continue
        epochs, (low, median, high) = _band(sound)
        lowest, highest = min(lowest, *median), max(highest, *median)
        name = in_plotly(axes[0].labels[n] if axes else case.label)
        shared = {"type": "scatter", "mode": "lines", "legendgroup": str(n), "name": name}
        bands.append(
            shared
            | {"x": epochs + epochs[::-1], "y": low + high[::-1], "fill": "toself", "line": {"width": 0}}
            | {"fillcolor": _colour(n, 0.16), "showlegend": False, "hoverinfo": "skip"}
        )
        line = {"color": _colour(n), "width": 2, "dash": _DASHES[n // len(_COLOURS) % len(_DASHES)]}
        lines.append(shared | {"x": epochs, "y": median, "line": line, "hovertemplate": "%{y:.3g}"})
    scale = {"type": "log", "tickformat": ".1~g", "nticks": 6} if highest > 30 * lowest > 0 else {}
    epoch = _axis("epoch", exponentformat="SI")  # 50k
    layout = {"xaxis": epoch, "yaxis": _axis("training loss", **scale), "showlegend": True}
    return {"data": bands + lines, "layout": layout | {"hovermode": "x unified"}}


def measure_chart(findings: Findings, measure: str | None = None) -> Chart:
    """A dot for each trial and a bar at each median; where two settings vary, a heat map of the medians.

    The customdata of a dot is its trial's number, and that of a cell is its middle trial's.
    """
    name = findings.measure(measure)
    return _heat_map(findings, name) if len(findings.plan.axes) == 2 else _dots(findings, name)


def _band(outcomes: list[Outcome]) -> tuple[list[float], list[list[float]]]:
    """A trial that stopped early keeps its last loss. The points lie closest where most trials were measured."""
    measured = np.unique(np.concatenate([outcome.epochs for outcome in outcomes]))
    epochs = measured[spread_over(np.arange(len(measured)), 3 * CURVE_POINTS)].tolist()
    losses = [np.interp(epochs, outcome.epochs, np.array(outcome.losses, float)) for outcome in outcomes]
    return epochs, np.quantile(losses, [0.1, 0.5, 0.9], axis=0).tolist()


def _dots(findings: Findings, name: str) -> Chart:
    plan, measure, data = findings.plan, MEASURES[name], []
    for n, (summary, outcomes) in enumerate(zip(findings.summary(), findings.by_case(), strict=True)):
        if name not in summary.measures:
            continue
        turns = np.array([outcome.number // len(plan.cases) for outcome in outcomes])
        symbols = ["x" if outcome.status == "diverged" else "circle" for outcome in outcomes]
        median = summary.measures[name].median
        data += [
            {
                "type": "scatter",
                "mode": "markers",
                "x": (n + 0.5 * ((turns + 0.5) / plan.sweep.seeds - 0.5)).tolist(),
                "y": [outcome.measures[name] for outcome in outcomes],
                "marker": {"color": _colour(n, 0.7), "size": 7, "symbol": symbols},
                "customdata": [outcome.number for outcome in outcomes],
                "hovertext": [f"seed {o.seed}: {measure.written(o.measures[name])}" for o in outcomes],
                "hoverinfo": "text",
            },
            {
                "type": "scatter",
                "mode": "lines",
                "x": [n - 0.36, n + 0.36],
                "y": [median, median],
                "line": {"color": _colour(n), "width": 2},
                "hoverinfo": "skip",
            },
        ]
    ticks = [in_plotly(case.values[0] if plan.axes else case.label) for case in plan.cases]
    across = {"tickvals": list(range(len(ticks))), "ticktext": ticks, "range": [-0.5, len(ticks) - 0.5]}
    values = [y for trace in data for y in trace["y"] if y is not None]
    scale = {"tickformat": ".1~%"} if measure.share else {"exponentformat": "e"}
    if values and not measure.share and max(values) > 300 * min(values) > 0:
        scale |= {"type": "log"}
    layout = {
        "xaxis": _axis(plan.axes[0].name if plan.axes else "", showgrid=False, zeroline=False, **across),
        "yaxis": _axis(measure.label.lower(), **scale),
    }
    return {"data": data, "layout": layout | {"showlegend": False, "hovermode": "closest"}}


def _heat_map(findings: Findings, name: str) -> Chart:
    across, up = findings.plan.axes
    summaries = findings.summary()
    medians = [s.measures[name].median if name in s.measures else None for s in summaries]
    rows = [medians[n :: len(up.values)] for n in range(len(up.values))]
    measure = MEASURES[name]
    typical = [_middle_trial(outcomes, name) for outcomes in findings.by_case()]
    # Diverged cases set neither end of the colours, or they would wash out the rest.
    sound = [s.measures[name].median for s in summaries if name in s.measures and not s.diverged] or [0.0]
    shade = log10 if not measure.share and max(sound) > 30 * min(sound) > 0 else float
    low, high = min(sound), max(sound)
    cells = {
        "type": "heatmap",
        "x": [in_plotly(value) for value in across.values],
        "y": [in_plotly(value) for value in up.values],
        "z": [[None if m is None else shade(min(max(m, low), high)) for m in row] for row in rows],
        "text": [[measure.written(median) for median in row] for row in rows],
        "customdata": [typical[n :: len(up.values)] for n in range(len(up.values))],
        "texttemplate": "%{text}",
        "hovertemplate": f"median {measure.label.lower()} %{{text}}<extra></extra>",
        "colorscale": [[0, "#e4eefa"], [1, "#5aa0e6"]],
        "textfont": {"color": "#10161f"},
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    plain = {"type": "category", "showgrid": False}
    layout = {"xaxis": _axis(across.name, **plain), "yaxis": _axis(up.name, **plain), "hovermode": "closest"}
    return {"data": [cells], "layout": layout}


def _middle_trial(outcomes: list[Outcome], name: str) -> int | None:
    ranked = sorted((value, o.number) for o in outcomes if (value := o.measures[name]) is not None)
    return ranked[len(ranked) // 2][1] if ranked else None


def _axis(title: str, **more: Any) -> Chart:
    return {"title": {"text": in_plotly(title.replace("_", " "))}, "automargin": True, **more}


def _colour(n: int, opacity: float = 1) -> str:
    return f"rgba({_COLOURS[n % len(_COLOURS)]},{opacity})"
