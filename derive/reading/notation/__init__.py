"""Read formulas as terms whose symbols have no shapes yet.

Start at `expressions.Reader`. It reads sums, products and scripts itself, and offers each factor
to the modules in its `_NOTATIONS`. Each has a function `read(reader, atoms, place)`, which gives
the term that starts there and the place after it, or None if the notation is not its own.

    the author's habits     vocabulary, indexing
    letters and brackets    symbols, names, letters, calls, punctuation, groups, matrices
    what is left unwritten  dots, counts, einstein
    fixed names             functions, special
    calculus                sums, integrals, limits, derivatives; they share reach and binders
    probability             moments, laws, probabilities, information, events, sets

Some operators mean nothing until shapes are known: `shapes/overloads.py` lists them. What cannot be
read raises `Unreadable`, and nothing else is ever raised.
"""
