"""The standard experiments that models are calibrated and validated by."""
