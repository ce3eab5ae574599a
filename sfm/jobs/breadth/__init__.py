"""The time and memory of every feature, at two sizes."""
