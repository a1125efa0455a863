"""The exact Gram matrix: the one pass over the rows that a fit needs."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
from flint import fmpq_mat, fmpz_mat

from numeric.exact.column import Column
from numeric.exact.limbs import BITS, Array
from numeric.exact.linear import from_flint
from numeric.exact.matrix import Key, Matrix, Rows, Slices
from numeric.exact.numbers import ONE, ball

Products = tuple[list[Key], Array]  # of each pair of slices, for each limb of the weights

_BLOCKS_PER_TOTAL = 512  # sums of up to 2**53 that an int64 can hold
_FEW_SLICES = 200


def gram(matrix: Matrix, weights: Column | None = None) -> Array:
    """Return M'WM as an object array: fractions where the columns are exact, and balls elsewhere."""
    slices = matrix.capacity * (len(weights.limbs) + 1 if weights else 1)
    total = (_in_long_integers if slices > max(_FEW_SLICES, matrix.rows) else _in_slices)(matrix, weights)
    weights = weights or Column.constant(ONE)
    result = from_flint(total * weights.unit)
    if weights.error or any(matrix.errors):
        bounds = np.array(matrix.bounds, object)
        padded = bounds + np.array(matrix.errors, object)
        most, least = np.outer(padded, padded), np.outer(bounds, bounds)
        errors = (most * (weights.bound + weights.error) - least * weights.bound) * matrix.rows
        result = np.frompyfunc(ball, 2, 1)(result, errors)
    return result


def _in_long_integers(matrix: Matrix, weights: Column | None) -> fmpq_mat:
    """For few rows of very long numbers, slices would cost more than they save."""
    integers = np.array([column.integers() for column in matrix.columns], object)
    weighted = integers * weights.integers() if weights else integers
    sums = fmpz_mat(weighted.tolist()) * fmpz_mat(integers.T.tolist())
    units = fmpq_mat(matrix.width, matrix.width)
    for j, column in enumerate(matrix.columns):
        units[j, j] = column.unit
    return units * (sums * units)


def _in_slices(matrix: Matrix, weights: Column | None) -> fmpq_mat:
    total = fmpq_mat(matrix.width, matrix.width)
    products = matrix.sweep("summing products", partial(_products, weights))
    while (part := _total(matrix, islice(products, _BLOCKS_PER_TOTAL))) is not None:
        total += part
    return total


def _products(weights: Column | None, rows: Rows, slices: Slices) -> Products:
    values = slices.values
    weighted = _weighted(values, weights.limbs[:, rows]) if weights else [values]
    return slices.keys, np.array([left @ values.T for left in weighted], np.int64)


def _total(matrix: Matrix, products: Iterator[Products]) -> fmpq_mat | None:
    places: dict[Key, int] = {}  # which slices occur can differ from block to block
    totals = None
    for keys, product in products:
        index = np.array([places.setdefault(key, len(places)) for key in keys])
        if totals is None:
            totals = product
            continue
        if new := len(places) - totals.shape[1]:
            totals = np.pad(totals, ((0, 0), (0, new), (0, new)))
        cells = (index[:, None] * len(places) + index).ravel()
        for total, part in zip(totals, product, strict=True):
            total.ravel()[cells] += part.ravel()
    if totals is None:
        return None
    sums = fmpz_mat(totals[-1].tolist())
    for total in totals[-2::-1]:
        sums = sums * (1 << BITS) + fmpz_mat(total.tolist())
    assembly = fmpq_mat(len(places), matrix.width)
    for key, place in places.items():
        assembly[place, key[0]] = matrix.scale(key)
    return assembly.transpose() * (sums * assembly)


def _weighted(values: Array, weights: Array) -> Iterator[Array]:
    """Yield the limbs of the slices times the weights, lowest first."""
    carry = np.zeros_like(values)
    for limb in weights:
        product = values * limb + carry
        carry = np.rint(product * 2.0**-BITS)
        yield product - carry * 2.0**BITS
    yield carry
