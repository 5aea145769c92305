"""The names that `import hillwise as hw` offers. `as` tells a type checker that a name is meant for others."""
# isort: skip_file

from hillwise.api.bound import Bounds as Bounds, bound as bound, sketches as sketches
from hillwise.api.check import CheckError as CheckError, check as check
from hillwise.api.functions import maximize as maximize, minimize as minimize
from hillwise.api.generate import generate as generate
from hillwise.api.instances import read as read
from hillwise.api.solve import solve as solve
from hillwise.api.verify import verify as verify
from hillwise.core.bridge import native as native
from hillwise.core.errors import (
    InputError as InputError,
    ObjectiveError as ObjectiveError,
    VerificationError as VerificationError,
)
from hillwise.core.result import Assessment as Assessment, Progress as Progress, Result as Result
from hillwise.core.spaces import Binary as Binary, Integers as Integers, Permutation as Permutation
from hillwise.experiments.compare import Comparison as Comparison, compare as compare
from hillwise.experiments.diagram_plot import plot_diagram as plot_diagram
from hillwise.experiments.discovery import train as train
from hillwise.experiments.plots import plot as plot
from hillwise.experiments.reproduce import reproduce as reproduce
from hillwise.formats.sheet import read_sheet as read_sheet
from hillwise.learning.model import Model as Model, load as load
from hillwise.methods.auto import Auto as Auto
from hillwise.methods.diagram.process import Ordering as Ordering
from hillwise.methods.listed import *  # noqa: F403
from hillwise.problems.listed import *  # noqa: F403
