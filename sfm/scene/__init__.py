"""Geometry and crowds, checked and turned into flat arrays."""
