"""The exact answer for the arrays that the code received, rounded once to doubles."""

from functools import cached_property

import numpy as np

from verify.code.designs.design import Design
from verify.code.quantities import Flags, Floats


class Reference:
    def __init__(self, design: Design) -> None:
        self.design = design
        self._values: dict[str, Floats] = {}

    def __getitem__(self, key: str) -> Floats:
        """A quantity as a flat array, with NaN where it is undefined."""
        if key not in self._values:
            values = np.ravel(self.design.fit.floats(key))
            if key == "fitted" and self.design.offset is not None:
                values = values + self.design.offset
            self._values[key] = values
        return self._values[key]

    def scalar(self, key: str) -> np.float64:
        return np.float64(self[key][0])

    @cached_property
    def kept(self) -> Flags:
        """Which columns are not aliased."""
        return ~np.isnan(self["coef"])

    @cached_property
    def signal(self) -> float:
        """|y| / |e|. One-pass sums of squares lose this factor more than a stable method does."""
        with np.errstate(all="ignore"):
            return float(
                np.linalg.norm(self.design.y * self.design.root_weights) / np.sqrt(self.scalar("sse"))
            )
