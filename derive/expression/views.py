"""How a node is shown and handed to SymPy. The package registers each way, so nodes import no printer."""

from collections.abc import Callable
from typing import Any, Literal

VIEWS: dict[Literal["text", "latex", "sympy"], Callable[[Any], Any]] = {}
