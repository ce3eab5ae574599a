"""Kernels for a GPU, from the functions that the CPU's are built from."""
