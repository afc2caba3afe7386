"""The tactics, one family to a file. `derivation/strategy.py` lists them all, in the order of their turns."""
