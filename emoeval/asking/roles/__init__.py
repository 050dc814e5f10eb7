"""The roles that a model can play, such as answering or judging. `role.py` has the base classes."""
