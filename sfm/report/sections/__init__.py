"""One module for each study, whose `section` gets that study's tables and settings."""
