"""The parts of compare.py and all_volumes.py."""
