from typing import Any

from numpy.typing import NDArray

__version__: str

def solve(tiler: str, soc: str, options: dict[str, str], pins: list[str]) -> tuple[str, str]: ...
def view_dlpack(tensor: object) -> tuple[NDArray[Any], str]: ...
