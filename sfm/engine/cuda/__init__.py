"""Variant `cuda` of `helbing`: the steps of `grid32`, on a GPU."""
