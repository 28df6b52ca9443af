"""What a claim and its facts need of each symbol, read off the terms before any is evaluated."""
