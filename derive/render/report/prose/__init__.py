"""From a note's markup to a tree of elements, in which each formula stands as its block."""
