class UnshadeError(Exception):
    """Something the user can put right. The message is one line that names the file and the cause."""
