"""The tables and figures of the five papers, recomputed and set beside the printed ones."""

from .catalogue import Item, contents, plot, table
from .cells import Cell
from .comparison import Comparison

__all__ = ["Cell", "Comparison", "Item", "contents", "plot", "table"]
