"""Turn verdicts and derivations into text, CI formats and reports."""
