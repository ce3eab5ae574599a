"""The study as one page, and its tables for a written report."""
