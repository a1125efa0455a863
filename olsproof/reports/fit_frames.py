"""The tables of a fit as DataFrames."""

from typing import Any

import pandas as pd

from numeric.fit import Fit
from olsproof.errors import require_choice
from olsproof.reports.fit_sections import TABLES


def data_frame(view: Fit, name: str, *arguments: Any) -> Any:
    require_choice("table", name, TABLES)
    section = TABLES[name](view, *arguments)
    frame = pd.DataFrame(list(section.rows), columns=[key for key, _ in section.columns])
    if isinstance(frame.iat[0, 0] if len(frame) else "", float):  # a single test, with no labels
        return frame
    return frame.iloc[:, 1:].set_axis(frame.iloc[:, 0])
