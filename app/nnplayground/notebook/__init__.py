"""The page in a notebook's cell. It is the server's application, reached through a widget's messages."""

from importlib.util import find_spec

from nnengine.errors import Refused, needs_extra
from nnengine.runs import Run


def show(run: Run, height: int = 690) -> None:
    """Put the live page under this cell, `height` pixels high. The page and Python both work on this very run."""
    if not isinstance(run, Run):
        raise Refused(
            f"show takes a Run, and this is a {type(run).__name__}. "
            "nnengine.from_model(model, inputs, targets) makes a Run from a model."
        )
    if not find_spec("anywidget"):
        raise Refused(needs_extra("show", "notebook") + " Then start Jupyter again.")
    from IPython.display import display

    from nnplayground.notebook.widget import Page

    display(Page(run, height))  # type: ignore[no-untyped-call]
