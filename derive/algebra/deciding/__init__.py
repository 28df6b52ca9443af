"""Whether a claim holds, where its two normal forms differ."""
