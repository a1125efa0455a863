import ast
from pathlib import Path

import olsproof


def test_type_checkers_see_the_functions_that_load_on_first_use():
    tree = ast.parse(Path(olsproof.__file__).read_text(encoding="utf-8"))
    (for_checkers,) = (node.body for node in tree.body if isinstance(node, ast.If))
    declared = {name.name: line.module for line in for_checkers for name in line.names}
    assert declared == {name: getattr(olsproof, name).__module__ for name in olsproof.__all__}
    assert declared == olsproof._HOMES
