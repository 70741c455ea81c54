import importlib  # MOVED
import sys

sys.modules[__name__] = importlib.import_module("cmbench.runs.calls.buyer")
