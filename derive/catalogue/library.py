"""The results in their order. Each may cite only those before it, so no proof is circular."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import MappingProxyType

from derive.catalogue.entry import CatalogueEntry, CatalogueError, read_entries
from derive.wording import did_you_mean

ENTRY_FILES = Path(__file__).with_name("entries")


@dataclass(frozen=True, eq=False)
class Catalogue:
    entries: Mapping[str, CatalogueEntry]

    def extended(self, paths: Iterable[Path | str]) -> "Catalogue":
        """Return this catalogue with the results of these files after its own."""
        entries = dict(self.entries)
        for entry in (entry for path in paths for entry in read_entries(Path(path))):
            if entry.name in entries:
                taken = entries[entry.name].file
                raise CatalogueError(f"{entry.file}, [{entry.name}]: {taken} has a result of that name")
            entries[entry.name] = entry
        return Catalogue(MappingProxyType(entries))

    def __getitem__(self, name: str) -> CatalogueEntry:
        if name not in self.entries:
            hint = did_you_mean(name, self.entries) or "`olsproof derive --list` lists them."
            raise CatalogueError(f"the catalogue has no result named {name!r}. {hint}")
        return self.entries[name]

    def before(self, name: str) -> tuple[str, ...]:
        names = tuple(self.entries)
        return names[: names.index(name)]


@cache
def built_in() -> Catalogue:
    return Catalogue({}).extended(sorted(ENTRY_FILES.glob("*.toml")))
