"""The helpers that a script carries with it, so that it needs nothing of ours.

derive never runs them. `assembly.py` copies each definition that a script uses, as it stands here,
so all of these modules share one namespace and their docstrings speak to the script's reader.
"""
