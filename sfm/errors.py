"""The error that users see as one message, without a traceback."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the file, key and value."""
