"""The model behind an ask: its definitions, densities, constraints and independences."""
