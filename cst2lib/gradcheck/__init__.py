"""A gradient checker that says what probably went wrong. `cst2 check` runs it on the library."""

from cst2lib.gradcheck.diagnosis import Clues
from cst2lib.gradcheck.differences import numerical_gradient, relative_error
from cst2lib.gradcheck.report import Report, check_gradient, compare

__all__ = ["Clues", "Report", "check_gradient", "compare", "numerical_gradient", "relative_error"]
