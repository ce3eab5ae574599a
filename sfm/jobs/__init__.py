"""The commands behind the workflow's rules: files in, files out."""
