"""The logarithm of a whole column at once, in fixed point, with a bound on its error.

Each x is multiplied by a short number f, so that x f = 1 + u with u small. Then log x is
log(1 + u) - log f. The first is a series, and f takes so few values that each gets a ball of its own.
"""

import numpy as np
from flint import arb

from numeric.exact import limbs
from numeric.exact.column import Column
from numeric.exact.limbs import BITS, Array
from numeric.exact.matrix import CACHED_ROWS, blocks
from numeric.exact.numbers import midpoint, power_of_two
from numeric.parallel import in_parallel
from numeric.precision import working_precision

MOST_BITS = 800  # of x, and of the result; beyond this a ball for each value is quicker

_GAIN = 10  # |u| is at most 2**-_GAIN, but for the rounding of a double
# In units of the last place, one each for: cutting u short; the last product; the earlier steps and
# the terms left out, which u damps; the floor of log f; and the radius of its ball.
_ERROR = 5


def logarithm(x: Column, bits: int) -> Column:
    """Return log |x| to about `bits` binary places. x is exact, and where it is zero the result is junk.

    >>> float(logarithm(Column(limbs.from_integers([10])), 60).floats()[0])
    2.302585092994046
    """
    sizes = x.limbs * limbs.signs(x.limbs)
    sizes[0] += ~sizes.any(axis=0)
    fractions, exponents = np.frexp(2.0 ** (BITS * np.arange(len(sizes))) @ sizes)
    reciprocals = np.rint(2.0 ** (_GAIN - 1) / fractions).astype(np.int64)
    keys, index = np.unique(exponents * (2 << _GAIN) + reciprocals, return_inverse=True)

    # The integer sizes times their factors have `point` limbs after the point.
    point = -(-(int(exponents.max()) + _GAIN - 1) // BITS)
    pairs = (divmod(key, 2 << _GAIN) for key in keys.tolist())
    factors = [reciprocal << (point * BITS - exponent - _GAIN + 1) for exponent, reciprocal in pairs]
    factor_limbs = limbs.from_integers(factors)
    places = bits // BITS + 1

    def series(rows: slice) -> Array:
        near_one = limbs.multiply(sizes[:, rows], factor_limbs.take(index[rows], axis=1))
        return _log_one_plus(near_one[:point][-places:], places)

    parts = list(in_parallel("taking logarithms", series, blocks(len(x), CACHED_ROWS)))
    unit = power_of_two(-places * BITS)
    with working_precision((places + 2) * BITS):
        scale = abs(x.unit) * power_of_two(point * BITS)
        table = [int((midpoint(arb(scale / factor).log()) / unit).floor()) for factor in factors]
    total = limbs.add(np.concatenate(parts, axis=1), limbs.from_integers(table).take(index, axis=1))
    return Column(total, unit, _ERROR * unit)


def _log_one_plus(u: Array, places: int) -> Array:
    """Sum u (1 - u (1/2 - u (1/3 - ...))) to `places` limbs. All the limbs of u come after the point."""
    total, held = np.zeros((1, u.shape[1]), np.int32), 1  # `held` of its limbs come after the point
    for k in range(places * BITS // _GAIN + 1, -1, -1):
        # What is lost here is later multiplied by u^k, so the inner sums need fewer limbs.
        needed = max(held, places - max(0, k - 1) * _GAIN // BITS)
        wide = np.zeros((len(u) + held + 1, u.shape[1]), np.int64)
        limbs.add_product(wide, u, total)
        for dropped in range(len(u) + held - needed):
            wide[dropped + 1] += wide[dropped] >> BITS
        kept = wide[-needed - 1 :]
        if k:
            constant = limbs.from_integers([(-1) ** (k + 1) * (1 << (needed * BITS)) // k])
            kept[: len(constant)] += constant
        total, held = limbs.balanced(kept), needed
    return np.pad(total, ((0, places + 1 - len(total)), (0, 0)))
