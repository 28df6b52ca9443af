"""Read formulas as terms whose symbols have no shapes yet.

Start at `grammar.Grammar`, the recursive core: it reads sums and products. `expressions.Reader`
completes it by offering each factor to the modules in its `_NOTATIONS`. Each has a function
`read(reader, atoms, place)`, which gives the term that starts there and the place after it, or
None if the notation is not its own. They import the grammar, and never the reader.

    the author's habits     vocabulary, indexing, words
    what is not sure        choices, opaque, unreadable
    letters and numbers     symbols, names, letters, calls, numerals
    signs and brackets      products, punctuation, groups, matrices
    what is left unwritten  dots, counts, einstein
    fixed names             functions, special
    calculus                sums, integrals, limits, derivatives, differentials;
                            they share headers, reach and binders
    probability             moments, distributions, probabilities, information, events, sets

Nothing is dropped, and nothing guessed in silence. Notation with two meanings leaves a named
choice. Notation with no sure meaning raises `Unreadable`, and the smallest piece around it whose
extent is sure becomes an opaque atom. Some operators mean nothing until shapes are known:
`shapes/overloads.py` lists them.
"""
