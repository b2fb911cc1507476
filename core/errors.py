"""The one error that users are meant to read."""


class UserError(Exception):
    """A problem that the user can fix. Its message is one line that names the cause."""
