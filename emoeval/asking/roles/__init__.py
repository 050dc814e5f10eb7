"""The parts that a model can play. `role.py` has the base classes, and the others define roles."""
