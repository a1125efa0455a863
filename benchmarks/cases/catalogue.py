"""`derive` and `verify`, on results drawn from the catalogue and on new data."""

from collections.abc import Iterator
from random import Random

from cases.data import counted, write_data
from derive.catalogue.library import built_in
from timing import Call, Case, olsproof

WARM_UP = "hat-symmetric"


def selections(rng: Random) -> list[list[str]]:
    names = list(built_in().entries)
    others = [name for name in names if name != WARM_UP]
    return [rng.sample(others, 1), rng.sample(others, len(names) // 10), names]


def derive(rng: Random) -> Iterator[Case]:
    setup = f"from olsproof import derive; str(derive({WARM_UP!r}, data='cars'))"
    for names in selections(rng):
        call = Call(setup, f"[str(derive(name)) for name in {names}]")
        yield Case(counted(len(names), "result"), (olsproof("derive", *names),), (call,))
    for n in (1500, 15_000):
        path, formula = write_data(rng, n, 4)
        yield Case(
            f"`cooks-distance` on {n:,} × 4",
            (olsproof("derive", "cooks-distance", "--data", path, "--formula", formula),),
            (Call(setup, f"str(derive('cooks-distance', data={path!r}, formula={formula!r}))"),),
        )


def verify(rng: Random) -> Iterator[Case]:
    setup = f"from olsproof import verify; str(verify({WARM_UP!r}))"
    for names in selections(rng):
        seed = rng.randrange(1, 1000)
        yield Case(
            counted(len(names), "result"),
            (olsproof("verify", *names, "--seed", seed),),
            (Call(setup, f"str(verify(*{names}, seed={seed}))"),),
        )
