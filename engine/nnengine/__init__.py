"""Feedforward networks that train fast enough to watch, and can be changed while they do."""

from nnengine.compare import Comparison
from nnengine.config import Config
from nnengine.errors import Refused
from nnengine.run import Run
from nnengine.runfile import load, save
from nnengine.tables.reader import iris, read_table
from nnengine.views.plane import boundary

__all__ = ["Comparison", "Config", "Refused", "Run", "boundary", "iris", "load", "read_table", "save"]
