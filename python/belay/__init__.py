"""Tiles, runs and checks Ascend C operators on the CPU, with no CANN toolkit and no NPU.

op = belay.load("path/to/project", soc="Ascend910B1")
z = op(x, y, alpha=3.0)
"""

from ._batch import run_batch
from ._core import __version__
from ._errors import Error, FindingError, FindingWarning, InputError
from ._kernel import Kernel, load_kernel
from ._operator import Case, Operator, load
from ._options import Options
from ._process import PREFIX
from ._results import (
    Candidate,
    Failure,
    Finding,
    Note,
    Plan,
    Report,
    Suppressed,
    Suppression,
    SweepReport,
    Tiling,
    TuneReport,
    UnusedSuppression,
)
from ._signature import Attribute, Parameter, Signature
from ._tilers import tile_conv3d, tile_conv3d_backprop_filter, tile_conv3d_backprop_input, tile_matmul

__all__ = [
    "PREFIX",
    "Attribute",
    "Candidate",
    "Case",
    "Error",
    "Failure",
    "Finding",
    "FindingError",
    "FindingWarning",
    "InputError",
    "Kernel",
    "Note",
    "Operator",
    "Options",
    "Parameter",
    "Plan",
    "Report",
    "Signature",
    "Suppressed",
    "Suppression",
    "SweepReport",
    "Tiling",
    "TuneReport",
    "UnusedSuppression",
    "__version__",
    "load",
    "load_kernel",
    "run_batch",
    "tile_conv3d",
    "tile_conv3d_backprop_filter",
    "tile_conv3d_backprop_input",
    "tile_matmul",
]
