"""From paths to verdicts and back: settings, search, cache, baseline, and fixes written out."""
