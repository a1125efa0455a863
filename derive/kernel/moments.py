"""Expectations of polynomials in the errors, by pairing them (Isserlis's theorem).

Inside a moment y is Xβ + ε. So e'e has the normal form ε'ε - ε'Hε, in which each term holds ε twice. Joining
the copies with σ²I gives σ²n - σ²p, and needs only the mean and the covariance of the errors. A term with an
odd number of copies has mean 0. From three copies up, both steps need normality, and say so.
"""

from functools import reduce
from math import prod

from derive.expression.shapes import ONE, N, Shape
from derive.kernel.contraction import contract, copies, only_through
from derive.kernel.limits import HIGHEST_MOMENT, GiveUp, OutOfWork
from derive.kernel.scalars import Atom, Monomial, Scalar
from derive.kernel.sums import IndexedAlgebra
from derive.kernel.words import Form
from derive.model.hypotheses import Assumption

NEW_ERROR_ATOM = Atom("variable", "eps_0", frozenset({"eps_0"}))
BY_DEGREE: tuple[Assumption, ...] = ("zero mean", "covariance", "normal")
NOT_POLYNOMIAL = "it takes a moment of something that is no polynomial in the errors"


class Moments:
    def __init__(self, algebra: IndexedAlgebra, variance: Form, sigma: Scalar, used: set[Assumption]) -> None:
        self.algebra, self._covariance, self._sigma, self._used = algebra, variance, sigma, used
        self.errors = algebra.alphabet.add(Shape(N, ONE), varies=True)
        self._random = frozenset({self.errors, *NEW_ERROR_ATOM.depends})

    def expectation(self, form: Form) -> Form:
        if any(value.denominator.depends & self._random for value in form.terms.values()):
            raise GiveUp(NOT_POLYNOMIAL)
        means = (
            self._mean(word, powers, form.shape).scaled(constant)
            for word, value in form.terms.items()
            for powers, constant in value.collect(lambda atom: bool(atom.depends & self._random))
        )
        return reduce(Form.__add__, means, Form({}, form.shape))

    def _mean(self, word: str, powers: Monomial, shape: Shape) -> Form:
        algebra = self.algebra
        inside_sum = self._through_a_sum(word, powers, shape)
        if inside_sum is not None:
            return inside_sum
        scalars = [
            self._plain(atom) for atom in powers if atom != NEW_ERROR_ATOM for _ in range(powers[atom])
        ]
        if not self._is_plain(word):
            raise GiveUp(NOT_POLYNOMIAL)
        degree = sum(copies(algebra, self.errors, each) for each in [word, *scalars])
        if degree > HIGHEST_MOMENT:
            raise OutOfWork(f"it takes a moment of a degree above {HIGHEST_MOMENT}")
        new_degree = powers.get(NEW_ERROR_ATOM, 0)
        odd = [each for each in (degree, new_degree) if each % 2]
        self._used.update(BY_DEGREE[: min(odd) if odd else max(degree, new_degree)])
        if odd:
            return Form({}, shape)
        new_moment = self._sigma**new_degree * algebra.field.constant(prod(range(1, new_degree, 2)))
        paired = contract(algebra, self.errors, self._covariance.terms, word, scalars)
        return Form(paired, shape).scaled(new_moment)

    def _is_plain(self, word: str) -> bool:
        alphabet = self.algebra.alphabet
        return only_through(self.algebra, self.errors, word) and "eps_0" not in alphabet.depends(word)

    def _plain(self, atom: Atom) -> str:
        if atom.kind == "word" and isinstance(atom.content, str) and self._is_plain(atom.content):
            return atom.content
        raise GiveUp(NOT_POLYNOMIAL)

    def _through_a_sum(self, word: str, powers: Monomial, shape: Shape) -> Form | None:
        """Where a diagonal letter holds errors, as in the sum of e_i^4, take the mean term by term."""
        algebra = self.algebra
        taken = algebra.alphabet.depends(word).union(*(atom.depends for atom in powers))
        holders = [(word, None), *((atom.content, atom) for atom in powers if isinstance(atom.content, str))]
        for holder, atom in holders:
            for at, symbol in enumerate(holder):
                if symbol in algebra.diagonals and algebra.alphabet[symbol].depends & self._random:
                    summand, unit = algebra.opened(holder, at, taken)
                    if atom is not None:
                        summand = algebra.word(word, shape).scaled(algebra.trace(summand))
                        powers = powers | {atom: powers[atom] - 1}
                    summand = summand.scaled(algebra.field.monomial(powers))
                    return algebra.sum_over(self.expectation(summand), unit)
        return None
