"""Results packed into one file, and checked there."""
