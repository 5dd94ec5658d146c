"""The error that the commands show as one line, without a traceback."""


class GeneratorError(Exception):
    """Something that the user can put right; the message says what, and how."""
