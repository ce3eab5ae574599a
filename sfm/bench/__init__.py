"""Timing method and operation counts."""
