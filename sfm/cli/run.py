def run() -> None:
    """Simulate one scenario."""
