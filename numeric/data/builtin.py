"""The names of the built-in data sets, each with the model that is usually fitted to it."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class DataSet:
    name: str
    formula: str
    about: str

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(f"{self.name}.csv")


def _polynomial(degree: int) -> str:
    return " + ".join(["y ~ x", *(f"I(x^{power})" for power in range(2, degree + 1))])


BUILT_IN = {
    data.name: data
    for data in (
        DataSet("mtcars", "mpg ~ wt + hp + qsec", "fuel use and design of 32 cars"),
        DataSet("cars", "dist ~ speed + I(speed^2)", "stopping distances at 50 speeds"),
        DataSet("nihills", "log(time) ~ log(dist) + log(climb)", "record times of 23 hill races"),
        DataSet("allbacks", "weight ~ volume + area", "weights and sizes of 15 books"),
        DataSet(
            "longley",
            "Employed ~ GNP.deflator + GNP + Unemployed + Armed.Forces + Population + Year",
            "16 years of the US economy, nearly collinear",
        ),
        DataSet("nist-norris", "y ~ x", "calibration of ozone monitors"),
        DataSet("nist-pontius", _polynomial(2), "calibration of a load cell"),
        DataSet("nist-noint1", "y ~ 0 + x", "a line through the origin"),
        DataSet("nist-noint2", "y ~ 0 + x", "a line through the origin"),
        DataSet("nist-filip", _polynomial(10), "a very ill-conditioned polynomial"),
        DataSet("nist-longley", "y ~ x1 + x2 + x3 + x4 + x5 + x6", "Longley's data in their first units"),
        *(DataSet(f"nist-wampler{k}", _polynomial(5), "a generated quintic") for k in range(1, 6)),
    )
}
