"""Plotly figures of a run, for a notebook."""

from typing import Any

import numpy as np
from plotly import graph_objects as go

from nnengine.errors import Refused
from nnengine.export import palette
from nnengine.export.escaping import in_plotly
from nnengine.export.plot import Marks, Plot, plot_of
from nnengine.runs.reading import Reading
from nnengine.views.curves import curve
from nnengine.views.plane import Slice
from nnengine.views.scene import SHOWN_POINTS
from nnengine.views.spread import BINS, spread

_SIGNED = [[0, palette.class_colour(0)], [0.5, "#ffffff"], [1, palette.class_colour(1)]]
_RING = {"symbol": "circle-open", "size": 13, "color": palette.TEXT}


def boundary(run: Reading, wanted: Slice | None = None, resolution: int = 120) -> Any:
    """The network's answer with the training points: a field for two inputs or more, and a curve for one.

    Pictures get the last hidden layer's map.
    """
    plot = plot_of(run.setup, wanted, resolution, SHOWN_POINTS)
    figure = _figure(*plot.titles)
    if plot.is_flat:
        field = plot.field(run)
        x, y = (np.linspace(low, high, len(field.classes)) for low, high in plot.ranges)
        place = {"x0": x[0], "dx": x[1] - x[0], "y0": y[0], "dy": y[1] - y[0]}
        figure.add_image(z=field.pixels(), zsmooth="fast", hoverinfo="skip", **place)
        figure.update_xaxes(range=plot.ranges[0]).update_yaxes(range=plot.ranges[1], scaleanchor=False)
        for name, across, up in plot.labels(field):
            figure.add_annotation(x=across, y=up, text=in_plotly(name), showarrow=False, bgcolor="white")
    for n, (values, colour) in enumerate(() if plot.is_flat else plot.curves(run)):
        figure.add_scatter(x=plot.grid.axes[0], y=values, name="network", line_color=colour, showlegend=not n)
    if not plot.has_axes:
        figure.update_xaxes(showticklabels=False, ticks="", showline=False, title=plot.about).update_yaxes(
            visible=False
        )
    _add_points(figure, plot, plot.marks(run))
    if len(wrong := plot.wrong(run)):
        figure.add_scatter(x=wrong[:, 0], y=wrong[:, 1], mode="markers", name="wrong", marker=_RING)
    return figure


def _add_points(figure: Any, plot: Plot, marks: Marks) -> None:
    dataset, places = plot.dataset, marks.places
    targets, name = dataset.targets[marks.rows], in_plotly(dataset.target_name)
    for n, label in enumerate(dataset.classes):
        x, y = places[targets == n].T
        marker = {"color": palette.class_colour(n), "symbol": palette.class_shape(n).name}
        figure.add_scatter(x=x, y=y, mode="markers", name=in_plotly(str(label)), marker=marker)
    if dataset.classes:
        figure.update_layout(legend_title_text=name)
        return
    low, high = dataset.target_range
    bar = {"title": name, "separatethousands": True, "exponentformat": "none"}
    shaded = {"color": targets, "colorscale": _SIGNED, "cmin": low, "cmax": high, "colorbar": bar}
    fill = shaded | {"line_width": 1} if plot.is_flat else {"color": palette.MUTED}
    figure.add_scatter(x=places[:, 0], y=places[:, 1], mode="markers", name="training points", marker=fill)


def activation(run: Reading, layer: int = 0) -> Any:
    """A hidden layer's g and g', over where its z fall. Where each unit learns its own, the first unit's."""
    if not 0 <= layer < len(run.config.layers):
        raise Refused(f"layer is {layer}; there are {len(run.config.layers)} hidden layers, counted from 0.")
    found, figure = spread(run, layer), _figure("z", "")
    centres = found.reach * ((2 * np.arange(BINS) + 1) / BINS - 1)
    figure.add_bar(
        x=centres, y=found.shares, name="where z falls", marker_color=palette.LINE, opacity=0.6, yaxis="y2"
    )
    if found.curves:  # its shape is learned
        drawn = next(each for each in found.curves if each["slope"])
        z, g, slope = np.array([drawn["z"], drawn["a"], drawn["slope"]], float)
    else:
        sampled = curve(run.setup.activations[layer], found.reach, run.config.layers[layer].leak)
        z, g, slope = np.array([sampled.z, sampled.a, sampled.slope], float)
    figure.add_scatter(x=z, y=g, name="g(z)", line_color=palette.TEXT)
    figure.add_scatter(x=z, y=slope, name="g′(z)", line={"color": palette.SLOPE, "dash": "dash"})
    return figure.update_layout(yaxis2={"overlaying": "y", "visible": False}, bargap=0)


def loss(run: Reading) -> Any:
    curves, figure = run.history(), _figure("epoch", "loss")
    figure.add_scatter(x=curves.epoch, y=curves.train_loss, name="train", line_color=palette.TEXT)
    for name, colour, dash in (
        ("test", palette.SLOPE, "dash"),
        ("validation", palette.class_colour(2), "dot"),
    ):
        if len(run.setup.dataset.sets[name]):
            losses = getattr(curves, f"{name}_loss")
            figure.add_scatter(x=curves.epoch, y=losses, name=name, line={"color": colour, "dash": dash})
    if run.config.training.schedule != "constant":
        figure.add_scatter(
            x=curves.epoch, y=curves.learning_rate, name="rate", yaxis="y2", line_color=palette.MUTED
        )
        strip = {"domain": [0, 0.2], "title": "rate", "rangemode": "tozero", "nticks": 3}
        figure.update_layout(xaxis_anchor="y2", yaxis_domain=[0.28, 1], yaxis2=strip)
    return figure


def _figure(x_title: str, y_title: str) -> Any:
    layout = {"template": "simple_white", "legend": {"orientation": "h", "y": 1.1}}
    return (
        go.Figure(layout=layout).update_xaxes(title=in_plotly(x_title)).update_yaxes(title=in_plotly(y_title))
    )
