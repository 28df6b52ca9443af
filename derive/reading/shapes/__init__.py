"""The shapes of symbols, as their declarations and uses show them."""
