"""The errors that the generator's and the trainer's commands show as one line, without a traceback."""


class CommandError(Exception):
    """Something that the user can put right; the message says what, and how."""


class GeneratorError(CommandError):
    """The generator's settings, sources or frames cannot be used."""
