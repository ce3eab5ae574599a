"""Formulas only: numbers in, numbers out."""
