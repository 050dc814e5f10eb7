"""The Gradio app: its tabs, its drawer for asking models, and its named endpoints."""

import sys

# pandas loads pyarrow if it can, which costs the app 30 MB that only a Parquet import needs.
# A None in `sys.modules` makes an import fail.
if "pyarrow" not in sys.modules:
    sys.modules["pyarrow"] = None  # type: ignore[assignment]
    import pandas  # noqa: F401

    del sys.modules["pyarrow"]
