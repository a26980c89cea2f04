"""The error that a user can mend."""


class InputError(ValueError):
    """A file, setting or message cannot be used. The text names the place and the cause."""
