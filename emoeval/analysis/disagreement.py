"""Two measures of how far the readings of each item differ. A kind takes the one that fits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from emoeval.analysis.numbering import distinct

Numbers = NDArray[Any]


def _means(items: Numbers, values: Numbers) -> Numbers:
    return np.bincount(items, values) / np.maximum(np.bincount(items), 1)


def chance_of_differing(items: Numbers, readings: Numbers) -> Numbers:
    """For each item, the chance that two random readings differ."""
    same = distinct(items, *readings.T)
    return _means(items, 1 - np.bincount(same)[same] / np.bincount(items)[items])


def standard_deviation(items: Numbers, readings: Numbers) -> Numbers:
    """For each item, the standard deviation of each rating, averaged."""
    squares = (_means(items, (given - _means(items, given)[items]) ** 2) for given in readings.T)
    return np.asarray(np.nanmean(np.sqrt(list(squares)), axis=0))
