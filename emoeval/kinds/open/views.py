"""Marks are plotted as ratings are."""

from emoeval.pages.scales import scales

spread = scales
