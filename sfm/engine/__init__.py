"""State arrays, neighbour search, one driver per variant, and the step loops."""
