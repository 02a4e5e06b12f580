"""Formulas that users type: parsed into a tree, differentiated, and run as a small program. Never executed."""

from nnengine.formula.derivative import derivative
from nnengine.formula.latex import latex
from nnengine.formula.parser import parse
from nnengine.formula.program import INSTRUCTION, assemble, evaluate, run_program
from nnengine.formula.tree import Node

__all__ = ["INSTRUCTION", "Node", "assemble", "derivative", "evaluate", "latex", "parse", "run_program"]
