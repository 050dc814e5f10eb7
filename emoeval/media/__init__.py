"""Clips and pictures: what they hold, and the forms in which models and browsers take them."""
