"""The wheel must hold the data, the catalogue, the templates and the R worker, as well as the code."""

import zipfile
from pathlib import Path

from hatchling.build import build_wheel

ROOT = Path(__file__).parents[1]
PACKAGES = ("derive", "numeric", "verify", "olsproof")


def test_the_wheel_holds_every_file_of_the_packages(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    with zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        shipped = set(wheel.namelist())
    needed = {
        path.relative_to(ROOT).as_posix()
        for package in PACKAGES
        for path in (ROOT / package).rglob("*.*")
        if path.is_file() and path.suffix != ".pyc" and not path.name.startswith(".")
    }
    assert {".csv", ".toml", ".html", ".css", ".R"} <= {Path(name).suffix for name in needed}
    assert needed - shipped == set()
