import os
from importlib import import_module
from importlib.util import find_spec

import pytest


def need(present, reason):
    """Skip a test that lacks something, except in CI, where nothing may be lacking."""
    if not present and os.environ.get("CI"):
        pytest.fail(reason)
    if not present:
        pytest.skip(reason, allow_module_level=True)


def need_package(name):
    need(find_spec(name), f"{name} is in the group `checks`: run `uv sync --group checks`")


class _Metrics:
    """scikit-learn's, for the tests that hold our figures to them."""

    def __getattr__(self, name):
        if name.startswith("_"):  # pytest looks into whatever a test module imports
            raise AttributeError(name)
        need_package("sklearn")
        return getattr(import_module("sklearn.metrics"), name)


sklearn = _Metrics()
