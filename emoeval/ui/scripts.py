"""Listeners that run in the browser, where no slow network comes between a cause and its effect."""

from emoeval.pages.render import ROOT


def script(module: str, function: str) -> str:
    """Call a function of a static module with the event's inputs. It returns the outputs."""
    loaded = f"await import(new URL('{ROOT}/static/{module}.js', document.baseURI))"
    return f"async (...inputs) => ({loaded}).{function}(...inputs)"
