"""The one error that is meant for users."""


class Cst2Error(Exception):
    """A fault in the input or the set-up. The message names the cause and, if it can, the fix."""
