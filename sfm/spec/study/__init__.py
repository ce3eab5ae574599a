"""The config of a study, and the jobs that it asks for. The Snakefile imports this, so nothing heavy."""
