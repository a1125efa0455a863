"""Equations that give a name its meaning."""

import re
from contextlib import suppress
from dataclasses import replace

from derive.errors import NotationError
from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.nodes import Named, Variable
from derive.expression.traverse import reach
from derive.model.model import LAMBDA, Model, Y
from derive.model.quantities import quantities
from verify.algebra import conditions
from verify.algebra.asides import is_numeric
from verify.algebra.desk import Desk
from verify.algebra.links import Link
from verify.algebra.marks import Mark
from verify.algebra.names import Names, Trial
from verify.algebra.slips import conventions_that_mend
from verify.algebra.substitution import depends_on, key_of
from verify.claims.spot_checks import same_value
from verify.documents.brackets import top_level
from verify.mistakes.diagnosis import diagnose

_FONTS = re.compile(r"\\(?:math[a-z]+|bm|boldsymbol|bf|rm|text[a-z]*|operatorname)(?![A-Za-z])|[{}\s]")
_SPARE_LETTERS = frozenset("MPJFbeksrx")  # the model's, but often wanted for something else
_LABEL = re.compile(
    r"(?:\\(?:wide)?hat[A-Za-z]+|\\?[A-Za-z]{2,}|\\(?:log|ln)[A-Za-z])(?:_\w+)?(?:(?:\\left)?[(\[].*[)\]])?"
)
_NOT_LABELS = re.compile(
    r"\\?(?:[Vv]ar|[Cc]ov|[Cc]orr?|tr|trace|rank|det|sum|sqrt|exp|inv|solve|diag|norm|mean|d?frac|left|[A-Z]{2}\W)"
)
_TERM = re.compile(r"(?:^|(?P<sign>[-+−]))(?P<term>[^-+−]+)")
_OTHER_TEST = re.compile(r"partial|reduced|restrict|nested|extra|block|general linear|subset", re.IGNORECASE)
_OTHER_ESTIMATOR = re.compile(
    r"\b(?:another|alternative|competing|rival|naive|shrunken|shrinkage|biased) (?:linear )?estimat(?:or|e)"
    r"(?: is)?[ ,:]*$",
    re.IGNORECASE,
)
_REUSABLE = ("t", "z", "T", "df", "dof")
_SIDES = ("LHS", "RHS")


def bare(text: str) -> str:
    return _FONTS.sub("", text)


def as_definition(desk: Desk, link: Link) -> Mark | None:
    """Define a new name, or one that `:=` or `let` at the start of a line insists on."""
    if link.sign == "=:" or (link.sign in ("≡", ":=") and _is_new(desk.names, link.right, link)):
        return define(desk, link, link.right, link.left) if desk.names.context.is_name(link.right) else None
    if (
        link.says("let")
        and link.opens
        and not link.is_whole
        and all(_is_new(desk.names, side, link) for side in (link.left, link.right))
    ):
        return define(desk, link, link.left, link.statement.members[-1].text)  # "let u = v = x_i"
    if not link.opens and not (link.says("let") and _is_new(desk.names, link.left, link)):
        return None
    if _is_new(desk.names, link.left, link):
        if is_numeric(link.right) and not link.says("let"):
            return link.mark("aside", "A number, which is not checked.")
        return _as_solution(desk, link) or define(desk, link, link.left, link.right)
    insists = (
        link.sign == ":="
        or (link.statement.before == "let" and not link.statement.delimited)
        or (bare(link.left) in _SIDES and "HS" not in link.right)
    )
    if insists and desk.names.context.is_name(link.left) and not link.tried(desk.names).holds:
        return define(desk, link, link.left, link.right)
    return None


def _is_new(names: Names, text: str, link: Link) -> bool:
    """Two letters, as in `DX = 0`, are a product, unless the text says that they are a name."""
    if len(text) > 80 or names.spelt(text) != text or not names.context.is_new_name(text):
        return False
    letters = bare(text)
    if re.fullmatch("[A-Z][A-Za-z]|[A-Z]{3}", letters) and link.sign == "=" and not link.says("let"):
        return letters in (
            *_SIDES,
            "SE",
            "SD",
            "MS",
            "SS",
            "AIC",
            "BIC",
            "VIF",
            "CV",
            "GCV",
        ) or "\\" in text.replace("\\mathbf", "")
    return True


def define(desk: Desk, link: Link, name: str, meaning: str) -> Mark:
    was_known = not desk.names.context.is_new_name(name)
    try:
        desk.names = desk.names.defined(name, meaning)
    except NotationError as error:
        return _failed(desk, link, name, meaning, Trial(error=error))
    named = desk.names.value(name)
    if not isinstance(named, Named):
        return link.mark("definition")
    desk.used_in[named] = link.statement.position
    if named.is_scalar and depends_on(desk.names.model.beta, named) and depends_on(Y, named):
        desk.optimum.objective = named
    equation = Equation(named, named.definition)
    trial = desk.names.tried(Equation(named, named))
    if trial.status == "ill-formed":
        return link.mark("ill-formed", trial.message, equation)
    message = "It gives the name a new meaning from here on." if was_known else ""
    return link.mark("definition", message, equation, fact=link.fact(equation, desk.names))


def _failed(desk: Desk, link: Link, name: str, meaning: str, trial: Trial) -> Mark:
    if desk.names.value(meaning) is not None:
        return _labelled(desk, link, name, meaning)
    if isinstance(desk.other_model, Model):
        with suppress(NotationError):
            desk.names.under(desk.other_model).defined(name, meaning)
            desk.names = replace(desk.names, changes=(*desk.names.changes, lambda c: c.define(name, meaning)))
            return link.mark("definition", "It belongs to the model that was written out above.")
    if trial.status == "ill-formed" and desk.other_model != "unknown":
        return link.mark("ill-formed", trial.message)
    return link.mark("definition", f"It cannot be used later. {trial.message}")


def _as_solution(desk: Desk, link: Link) -> Mark | None:
    """A new estimate that is offered as the solution of a condition has to be that."""
    value = desk.names.value(link.right)
    if value is None or value.shape != desk.names.model.beta.shape or not conditions.leads_to(desk, link):
        return None
    point = conditions.solution(desk)
    if point is None or not re.search(r"beta|β|^b", bare(link.left)):
        return None
    trial = desk.names.tried(Equation(point, value))
    mark = define(desk, link, link.left, link.right)
    if trial.holds:
        return replace(mark, status=trial.status, message="It is where the gradient is zero.")
    if trial.is_false:
        return replace(mark, status="refuted", message="This is not where the gradient is zero.", fact=None)
    return mark


def as_redefinition(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Let a known name take a new meaning, but only where a misstatement of the old one is unlikely."""
    if not link.opens or not desk.names.context.is_name(link.left) or link.says("goal", "if", "denied"):
        return None
    old, new = desk.names.value(link.left), desk.names.value(link.right)
    is_other_test = old is not None and key_of(old) == "F" and _OTHER_TEST.search(link.statement.passage)
    if not (is_other_test if new is None else _is_new_meaning(desk, link, old, new)):
        return None
    return define(desk, link, link.left, link.right)


def _is_new_meaning(desk: Desk, link: Link, old: Expr | None, new: Expr) -> bool:
    model, letters = desk.names.model, bare(link.left)
    if old is None or "(" in top_level(letters).split("_")[0]:  # a function, such as RSS(beta)
        return link.says("let") or not isinstance(old, Named) or old.builtin
    if isinstance(old, Variable):
        return old in desk.declared and not depends_on(old, new)
    if key_of(old) is None:
        said = link.says("let") or (link.says("where") and len(letters) == 1) or letters in _REUSABLE
        return isinstance(old, Named) and not depends_on(old, new) and said
    if _is_other_statistic(link, old, new) or _OTHER_ESTIMATOR.search(link.statement.before):
        return True
    if key_of(old) in ("SSE", "SSR") and depends_on(model.beta, new) and _is_differentiated(desk, link):
        return True
    if conditions.covers(desk, link):
        return False
    if key_of(old) == "MSE":  # the estimate with divisor n is often given the same letter
        is_named = link.says("let", "variant") or "likelihood" in desk.paragraph_so_far(link.number)
        return is_named and same_value(new, conditions.most_likely_variance(model), model)
    if link.says("variant") and _is_variant(model, old, new):
        return True
    if not link.says("let", "where") or link.says("usual"):
        return False
    if link.says("let") and (_has_extra(model, new) or conventions_that_mend(desk.names, link)):
        return True
    return letters in _SPARE_LETTERS and not _is_botched(old, new, model)


def _is_botched(old: Expr, new: Expr, model: Model) -> bool:
    """Whether a known mistake turns the usual meaning into this one, as with M = I + H."""
    is_usual = old.shape == new.shape and depends_on(model.X, new) and not _has_extra(model, new)
    return is_usual and not _has_own_names(new) and diagnose(old, new, model) is not None


def _has_own_names(expr: Expr) -> bool:
    """Whether it uses a block of the design, or a name that the author defined."""
    names = (node for node in expr.walk() if isinstance(node, Named))
    return any(not name.builtin or name.name.endswith(("_1", "_2")) for name in names)


def _is_other_statistic(link: Link, old: Expr, new: Expr) -> bool:
    """F and t_j also name the tests of some coefficients, and r_i a plain residual."""
    if key_of(old) == "F":
        return _has_own_names(new) and bool(_OTHER_TEST.search(link.statement.passage))
    if key_of(old) == "t_i":
        return any(key_of(node) == "betahat_j" for node in new.walk())
    return (
        key_of(old) == "r_i" and link.says("let") and not any(key_of(node) == "h_ij" for node in new.walk())
    )


def _is_differentiated(desk: Desk, link: Link) -> bool:
    later = desk.statements[link.number + 1 : link.number + 30]
    return (
        any(conditions.DERIVATIVE.search(s.excerpt.text) for s in later) or "minimi" in link.statement.before
    )


def _has_extra(model: Model, expr: Expr) -> bool:
    """Whether it brings in a penalty, weights or some other matrix that the plain fit has no use for."""
    plain = (model.X, Y, model.beta)
    return any(
        isinstance(node, Variable) and node not in plain and (node == LAMBDA or not node.is_scalar)
        for node in reach(expr)
    )


def _is_variant(model: Model, old: Expr, new: Expr) -> bool:
    centring = key_of(old) in ("M", "H") and not depends_on(model.X, new)
    return centring or _has_extra(model, new)


def naming_a_part(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Define the one new name in `y = X beta + u`, or in "write C = A + D"."""
    names, q = desk.names, quantities(desk.names.model)
    left = names.value(link.left)
    if not link.opens or left is None:
        return None
    restates_model = left == Y or key_of(left) == "y_i"
    for found in _TERM.finditer(top_level(link.right)):
        term = link.right[found.start("term") : found.end("term")].strip()
        rest = (link.right[: found.start()] + link.right[found.end() :]).strip().removeprefix("+")
        is_new = bool(trial.unknown) and names.context.is_new_name(term)
        if not rest or not (is_new or (restates_model and _calls_the_errors_e(desk, link, term))):
            continue
        meaning = f"({link.left}) - ({rest})" if found["sign"] in (None, "+") else f"({rest}) - ({link.left})"
        value = names.value(meaning)
        if value is None:
            continue
        errors = q("eps_i", *value.free_indices) if len(value.free_indices) == 1 else q("eps")
        with suppress(NotationError):
            if restates_model and same_value(value, errors, names.model):
                desk.names = names.defined(bare(term).partition("_")[0].rstrip("ᵢ"), "eps")
                return link.mark("definition", "It names the errors.", link.read(desk.names))
            if is_new and (
                link.says("let") or re.search("writ", link.statement.before, re.IGNORECASE) or restates_model
            ):
                desk.names = names.defined(term, meaning)
                equation = link.read(desk.names)
                return link.mark(
                    "definition", "It names the remainder.", equation, fact=link.fact(equation, desk.names)
                )
    return None


def _calls_the_errors_e(desk: Desk, link: Link, term: str) -> bool:
    words = f"{link.statement.before} {link.statement.after}".lower()
    is_first = not any(s.signs and "goal" not in s.cues for s in desk.statements[: link.number])
    return (
        bare(term) in ("e", "e_i")
        and link.is_whole
        and "residual" not in words
        and ("error" in words or (is_first and "model" in words))
    )


def as_label(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Take a head that cannot be read, such as Bias(b) or SE(b_j), for a label of what follows it."""
    names, letters = desk.names, bare(link.left)
    if (
        not link.opens
        or not _LABEL.fullmatch(letters)
        or _NOT_LABELS.match(letters)
        or names.value(link.left)
    ):
        return None
    head = re.split(r"\\left|[(\[]", letters)[0]
    if (
        not (head.startswith(("\\hat", "\\widehat", "\\l", "MSE")) or names.context.is_new_name(head))
        or head == letters[:2] == letters
    ):
        return None
    value = names.value(link.right)
    if value is None:
        return None if trial.status == "ill-formed" else link.mark("definition", "It cannot be used later.")
    return _labelled(desk, link, link.left, link.right)


def _labelled(desk: Desk, link: Link, label: str, meaning: str) -> Mark:
    desk.names = desk.names.with_stand_in(r"\s*".join(map(re.escape, "".join(label.split()))), meaning)
    return link.mark("definition", "The left side is taken as a label for the right.")


def as_naming_at_the_end(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Define the new name in "... = A, say"."""
    says_so = re.match(r"[, ]*\(?\s*say\b", link.statement.after) or (link.opens and link.says("let"))
    if trial.unknown and says_so and desk.names.context.is_new_name(link.right):
        return define(desk, link, link.right, link.left)
    return None


def made_early(desk: Desk, link: Link) -> Mark | None:
    """Make a definition before its turn, if it is one and all that it uses is known already."""
    names = desk.names.under(desk.other_model) if isinstance(desk.other_model, Model) else desk.names
    if desk.names.value(link.right) is None and names.value(link.right) is None:
        return None
    if _is_new(desk.names, link.left, link):
        return define(desk, link, link.left, link.right)
    trial = link.tried(desk.names)
    return None if trial.holds else as_redefinition(desk, link, trial)
