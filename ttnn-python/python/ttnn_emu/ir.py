"""Read-only views of a program's IR. `Program.module` is the way in.

Each view keeps its program alive, and no program ever changes, so a view stays valid for as long as it is held.
"""

from ._core import Attribute, Block, Location, Operation, Region, Type, Value

__all__ = ["Attribute", "Block", "Location", "Operation", "Region", "Type", "Value"]
