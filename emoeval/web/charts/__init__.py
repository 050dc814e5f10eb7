"""Charts: each function takes a DataFrame, and builds a Vega-Lite chart with Altair."""
