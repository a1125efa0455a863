"""Moving a design until it meets the model's givens and its errors have a covariance matrix."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import log
from random import Random

from flint import arb, arb_mat, fmpq, fmpq_mat

from derive.expression.build import product
from derive.expression.equation import Equation
from derive.expression.nodes import Transpose, Variable
from derive.expression.shapes import P1
from derive.model.model import LAMBDA, SIGMA, SPHERICAL, Y
from verify.designs.design import Design
from verify.designs.drawing import Spread, draw
from verify.designs.sizes import placements
from verify.evaluation import numbers
from verify.evaluation.degree import degree
from verify.evaluation.errors import Budget, OutOfDomain, OutOfWork, Undefined
from verify.evaluation.numbers import Scalar, entries, vanishes
from verify.evaluation.scope import Scope
from verify.evaluation.survey import has_moment, variables_in

Cell = tuple[Variable, int, int]  # an entry that can move; in a symmetric matrix its mirror image moves too
NEWTON_STEPS = 50
MAX_NONLINEAR = 100  # unknown entries


def settle(design: Design, turn: int, budget: Budget) -> Design | None:
    """Return a nearby design that meets every assumption, or None. `turn` varies what is solved for."""
    try:
        for candidate in _covariance_candidates(design):
            met = _meet(candidate, turn, budget)
            if met is not None and meets_assumptions(met, budget):
                return met
    except (Undefined, OutOfWork):
        pass
    return None


def meets_assumptions(design: Design, budget: Budget) -> bool:
    if not all(map(design.allows, design.fixed)):
        return False
    try:
        if design.model.covariance != SPHERICAL:
            numbers.ldl(Scope(design, budget).value(design.model.covariance))
        return _holds(design, design.model.givens, budget)
    except (OutOfDomain, Undefined):
        return False


def _covariance_candidates(design: Design) -> Iterator[Design]:
    """The design as drawn, then with what is in Var(eps) made positive, and then also small."""
    yield design
    loose = [
        v for v in variables_in(design.model.covariance) if v not in (SIGMA, design.X, design.model.beta)
    ]
    largest = design.spread.largest
    for spread in (design.spread, Spread(largest, 2 * largest)) if loose else ():
        values = {}
        for variable in loose:
            positive = Variable(variable.name, variable.shape, variable.traits | {"positive"})
            rows, cols = map(design.size, variable.shape)
            values[variable] = draw(positive, rows, cols, False, spread, Random(design.seed + variable.name))
        yield design.with_values(values)


def _residuals(design: Design, givens: Sequence[Equation], budget: Budget) -> list[Scalar]:
    plain, found = Scope(design, budget), []
    for given in givens:
        for scope in [plain, *(_at_each_beta(design, budget) if has_moment(*given.sides) else ())]:
            for places in placements(given, {i: design.size(i.size) for i in given.free_indices}, None):
                found += entries(scope.at(places).value(given.left) - scope.at(places).value(given.right))
    return found


def _at_each_beta(design: Design, budget: Budget) -> Iterator[Scope]:
    """Whoever gives E(Cy) = beta means it for every beta, so it is asked at each unit vector too."""
    beta, size = design.model.beta, design.size(design.model.columns)
    for place in range(size):
        value = numbers.ONE if beta.is_scalar else numbers.unit(size, place)
        yield Scope(design.with_values({beta: value}), budget)


def _holds(design: Design, givens: Sequence[Equation], budget: Budget) -> bool:
    return all(map(vanishes, _residuals(design, givens, budget)))


def _meet(design: Design, turn: int, budget: Budget) -> Design | None:
    """Meet the givens in order, each by one variable if that can be done."""
    givens = design.model.givens
    for count, given in enumerate(givens, 1):
        if _holds(design, [given], budget):
            continue
        for moved, variable in _direct_moves(design, givens[:count], turn, budget):
            if moved and moved.allows(variable) and _holds(moved, givens[:count], budget):
                others = [v for v in _unknowns(design, [given], turn)[0] if v != variable]
                collapsed = bool(others) and vanishes(moved.value(variable))  # AB = 0 does not need B = 0
                design = replace(moved, special=design.special or collapsed)
                break
        else:
            return None if design.spread.by_hand else _by_newton(design, turn, budget)
    return design


def _unknowns(design: Design, givens: Sequence[Equation], turn: int) -> tuple[list[Variable], list[Variable]]:
    """Return the declared variables of the givens, rotated by the turn, and then the model's own."""
    found = variables_in(*(side for given in givens for side in given.sides))
    own = [design.model.beta, design.model.new_row, LAMBDA, SIGMA, Y, design.X]
    declared = [variable for variable in found if variable not in own]
    shift = turn % max(len(declared), 1)
    return declared[shift:] + declared[:shift], [variable for variable in own if variable in found]


def _direct_moves(
    design: Design, givens: Sequence[Equation], turn: int, budget: Budget
) -> Iterator[tuple[Design | None, Variable]]:
    """Yield attempts at meeting the last given by changing one variable. The caller checks them."""
    declared, own = _unknowns(design, givens[-1:], turn)
    for variable in declared + own:
        cells = free_cells(design, variable)
        if variable == design.X and design.model.structure == "partitioned":
            second_block = [cell for cell in cells if cell[2] >= design.size(P1)]
            yield _by_elimination(design, second_block, givens, budget), variable
        if all(degree(side, frozenset({variable})) <= 1 for side in givens[-1].sides):
            yield _by_elimination(design, cells, givens, budget), variable
        if design.spread.by_hand and not variable.is_scalar:  # far from typical, but A'A = I in integers
            rows, cols = map(design.size, variable.shape)
            ones = [int((r + turn) % max(rows, cols) == c) for r in range(rows) for c in range(cols)]
            yield design.with_values({variable: fmpq_mat(rows, cols, ones)}), variable
    for variable in declared + own:
        yield _by_factoring(design, variable, givens[-1], budget), variable


def _by_factoring(design: Design, variable: Variable, given: Equation, budget: Budget) -> Design | None:
    """Meet V'V = S or VV' = S: make V orthonormal, and multiply by a Cholesky factor of S."""
    forms = (product(Transpose(variable), variable), product(variable, Transpose(variable)))
    for side, other in ((given.left, given.right), (given.right, given.left)):
        if side in forms and not variable.is_scalar and not given.free_indices:
            oriented = numbers.transposed if side == forms[1] else numbers.as_matrix
            tall = oriented(design.value(variable))
            with suppress(OutOfDomain, ZeroDivisionError):
                wanted = _cholesky(numbers.as_matrix(Scope(design, budget).value(other)))
                value = tall * _cholesky(tall.transpose() * tall).inv() * wanted
                return design.with_values({variable: oriented(value)})
    return None


def _cholesky(square: numbers.Matrix) -> numbers.Matrix:
    lower, pivots = numbers.ldl(square)
    return numbers.diagonal([numbers.power(pivot, fmpq(1, 2)) for pivot in pivots]) * lower.transpose()


def free_cells(design: Design, variable: Variable) -> list[Cell]:
    rows, cols = map(design.size, variable.shape)
    cells = [(variable, r, c) for r in range(rows) for c in range(cols)]
    if design.leads_with_ones(variable):
        return [(variable, r, c) for _, r, c in cells if (c if variable == design.X else r) > 0]
    if "diagonal" in variable.traits:
        return [cell for cell in cells if cell[1] == cell[2]]
    return [cell for cell in cells if cell[1] <= cell[2]] if _is_symmetric(variable) else cells


def _is_symmetric(variable: Variable) -> bool:
    return variable.shape.rows == variable.shape.cols and bool(variable.traits & {"symmetric", "positive"})


def shifted(design: Design, cells: Sequence[Cell], steps: Sequence[Scalar]) -> Design:
    grids = {variable: numbers.rows_of(design.value(variable)) for variable in {cell[0] for cell in cells}}
    for (variable, r, c), step in zip(cells, steps, strict=True):
        grids[variable][r][c] += step
        if _is_symmetric(variable):
            grids[variable][c][r] = grids[variable][r][c]
    return design.with_values(
        {v: rows[0][0] if v.is_scalar else numbers.from_rows(rows) for v, rows in grids.items()}
    )


def _jacobian(
    design: Design, cells: Sequence[Cell], givens: Sequence[Equation], step: Scalar, budget: Budget
) -> tuple[numbers.Matrix, numbers.Matrix]:
    """Return the residuals, as a column, and their differences by each cell."""
    here = numbers.from_rows([_residuals(design, givens, budget)]).transpose()
    budget.spend(len(cells) * (len(cells) + here.nrows()) // 4)
    moved = numbers.from_rows([_residuals(shifted(design, [cell], [step]), givens, budget) for cell in cells])
    return here, numbers.scaled(1 / step, moved.transpose() - here * fmpq_mat([[1] * len(cells)]))


def _by_elimination(
    design: Design, cells: Sequence[Cell], givens: Sequence[Equation], budget: Budget
) -> Design | None:
    """Solve as if the givens were linear in these cells. The caller checks the outcome."""
    if not cells:
        return None
    try:
        here, slopes = _jacobian(design, cells, givens, fmpq(1), budget)
    except Undefined:
        return None
    if not numbers.is_exact(slopes):
        return None
    system = fmpq_mat([[*row, -value] for row, value in zip(slopes.tolist(), entries(here), strict=True)])
    reduced, rank = system.rref()
    rows = reduced.tolist()[:rank]
    pivots = {next(c for c, cell in enumerate(row) if cell): row[-1] for row in rows}
    if not pivots or len(cells) in pivots:
        return None
    if design.spread.by_hand:  # moving few entries keeps the others whole
        return shifted(design, cells, [pivots.get(c, numbers.ZERO) for c in range(len(cells))])
    left, right = fmpq_mat([row[:-1] for row in rows]), fmpq_mat([row[-1:] for row in rows])
    return shifted(design, cells, entries(left.transpose() * (left * left.transpose()).solve(right)))


def _by_newton(design: Design, turn: int, budget: Budget) -> Design | None:
    """Meet nonlinear givens to high precision by Levenberg–Marquardt steps."""
    declared, own = _unknowns(design, design.model.givens, turn)
    for movable in ([v for v in declared if not v.traits & {"positive"}], declared, declared + own):
        idempotent = [Equation(product(v, v), v) for v in movable if "idempotent" in v.traits]
        solved = _converge(design, movable, [*design.model.givens, *idempotent], budget)
        if solved is not None and meets_assumptions(solved, budget):
            collapsed = len(declared) > 1 and any(vanishes(solved.value(v)) for v in declared)
            return replace(solved, special=design.special or collapsed)
    return None


def _converge(
    design: Design, movable: Sequence[Variable], givens: Sequence[Equation], budget: Budget
) -> Design | None:
    cells = [cell for variable in movable for cell in free_cells(design, variable)]
    if not 0 < len(cells) <= MAX_NONLINEAR:
        return None
    fine = arb(2) ** (-design.bits // 4)
    design = _rescaled(design, [v for v in movable if not design.leads_with_ones(v)], givens, budget)
    misses: list[Scalar] = []
    for _ in range(NEWTON_STEPS):
        here, slopes = (arb_mat(part).mid() for part in _jacobian(design, cells, givens, fine, budget))
        miss = numbers.magnitude(here)
        if miss < fine**3:
            return shifted(design, cells, [arb(0, fine**2.5)] * len(cells))
        misses.append(miss)
        if len(misses) > 10 and miss > misses[-6] * 0.9:  # stuck, as where the givens contradict each other
            break
        damping = numbers.scaled(max(miss / 100, fine), numbers.identity(len(cells)))
        budget.spend(len(cells) ** 3 // 32)
        normal = (slopes.transpose() * slopes + damping).mid()
        steps = normal.solve(-slopes.transpose() * here, algorithm="approx")
        design = shifted(design, cells, entries(steps.mid()))
        centres = {v: numbers.as_ball(design.value(v)).mid() for v in movable}
        design = design.with_values(centres)
    return None


def _rescaled(
    design: Design, movable: Sequence[Variable], givens: Sequence[Equation], budget: Budget
) -> Design:
    """Scale the unknowns to where both sides of the givens are of about one size: a better start."""

    def imbalance(candidate: Design) -> float:
        scope = Scope(candidate, budget)
        plain = [given for given in givens if not given.free_indices]
        sizes = [[float(numbers.magnitude(scope.value(side))) for side in g.sides] for g in plain]
        return sum(abs(log(left / right)) for left, right in sizes if left and right)

    factors = [fmpq(1, 2) ** k for k in range(20)]
    starts = (design.with_values({v: design.value(v) * factor for v in movable}) for factor in factors)
    return min(starts, key=imbalance)
