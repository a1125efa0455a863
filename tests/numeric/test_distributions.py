from itertools import product

import pytest
from flint import arb, ctx, fmpq

from numeric.distributions import chi2_tail, f_tail, t_quantile, t_tail
from numeric.reference import private_context


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(200):
        yield


def digits(value, count):
    assert value.rel_accuracy_bits() > 150
    return value.str(count, radius=False)


def test_a_million_degrees_of_freedom():
    assert digits(t_tail(fmpq(100), 10**6), 8) == "1.6487921e-2163"
    assert digits(chi2_tail(fmpq(1062000), 1000001), 8) == "1.2626900e-403"
    assert digits(t_quantile(fmpq(1, 20), 10**6), 7) == "1.959966"
    assert digits(t_quantile(fmpq(1, 10**400), 10**6), 9) == "42.8460617"


@pytest.mark.parametrize(("df1", "df2"), list(product([1, 2, 7, 100], [1, 4, 29, 1001])))
def test_f_tails_agree_with_mpmath(df1, df2):
    mp = private_context(70)
    for f in ("0.01", "1", "1.5", "30", "1000", "1e8"):
        expected = mp.betainc(df2 / 2, df1 / 2, 0, df2 / (df2 + df1 * mp.mpf(f)), regularized=True)
        ours = f_tail(arb(f), df1, df2)
        assert abs(ours / arb(str(expected)) - 1) < 1e-50


@pytest.mark.parametrize("t", range(6, 30, 3))
def test_small_tails_keep_their_digits_on_many_degrees_of_freedom(t):
    mp, df = private_context(250), 9980
    expected = 1 - mp.betainc(0.5, df / 2, 0, mp.mpf(t * t) / (df + t * t), regularized=True)
    assert abs(t_tail(fmpq(t), df) / arb(str(expected)) - 1) < 1e-50


@pytest.mark.parametrize("df", [1, 2, 30, 10**6])
@pytest.mark.parametrize("area", [fmpq(999, 1000), fmpq(1, 20), fmpq(1, 10**400)])
def test_quantiles_invert_the_tail(area, df):
    assert abs(t_tail(t_quantile(area, df), df) / area - 1) < 1e-50
