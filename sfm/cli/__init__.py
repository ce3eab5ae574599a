"""Argument handling only; each command imports what it needs when it runs."""
