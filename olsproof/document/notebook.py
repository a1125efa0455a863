"""A document as a Jupyter notebook of Markdown cells, one for each section and each picture."""

import json
from typing import Any

from olsproof.document import markdown
from olsproof.document.model import Document, Figure, Heading

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def render(document: Document) -> str:
    cells: list[dict[str, Any]] = []
    for block in document.titled:
        if not cells or isinstance(block, Heading | Figure) or "attachments" in cells[-1]:
            cells.append(
                {"cell_type": "markdown", "id": f"cell-{len(cells) + 1}", "metadata": {}, "source": []}
            )
        if isinstance(block, Figure):
            cells[-1]["attachments"] = {"figure.png": {"image/png": block.base64}}
            cells[-1]["source"].append(markdown.picture(block, "attachment:figure.png"))
        else:
            cells[-1]["source"].append(markdown.block_source(block))
    for cell in cells:
        cell["source"] = "\n\n".join(cell["source"]).splitlines(keepends=True)
    notebook = {"cells": cells, "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
