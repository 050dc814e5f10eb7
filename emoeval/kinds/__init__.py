"""All that differs between kinds of item. Each folder here is one kind."""

from emoeval.kinds.item import Item
from emoeval.kinds.pack import Pack

__all__ = ["Item", "Pack"]
