"""Write the code: a function of X and y, which `validate` judges."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from numeric.tables.text import decode
from olsproof.course.answers import Answer
from olsproof.course.kinds.question import BadKey, Facts, Outcome, Question, Variant, mistake_words
from olsproof.document.model import Code, Items, Paragraph, Verbatim
from olsproof.errors import UsageError

SECONDS = 10  # for each design
RETURNS = {  # what each means, and how the key computes it in Python and in R
    "coef": ("the coefficients", "coef", "coef(model)"),
    "fitted": ("the fitted values", "y - residuals", "fitted(model)"),
    "residuals": ("the residuals", "residuals", "residuals(model)"),
    "leverage": ("the leverages", "(q**2).sum(axis=1)", "rowSums(qr.Q(model$qr)^2)"),
    "sigma": ("the residual standard error", "sigma", "sigma(model)"),
    "se": ("the coefficients' standard errors", "se", "se"),
    "t": ("the coefficients' t statistics", "coef / se", "coef(model) / se"),
}
PYTHON = """import numpy as np


def {function}(X, y):
    q, r = np.linalg.qr(X)  # the normal equations would lose twice as many digits
    coef = np.linalg.solve(r, q.T @ y)
    residuals = y - q @ (q.T @ y)
    sigma = np.linalg.norm(residuals) / np.sqrt(X.shape[0] - X.shape[1])
    se = sigma * np.linalg.norm(np.linalg.inv(r), axis=1)
    return {{{items}}}
"""
R = """{function} <- function(X, y) {{
  model <- lm(y ~ X - 1, tol = 0)  # by QR, keeping every column
  se <- sigma(model) * sqrt(diag(chol2inv(qr.R(model$qr))))
  list({items})
}}
"""
SUFFIXES = {"python": ".py", "r": ".R"}
_BLOCK = re.compile(
    r"^[ \t]*(?:```|~~~|\\begin\{(?:[vV]erbatim|lstlisting|minted)\})[^\n]*\n(.*?)^[ \t]*(?:```|~~~|\\end\{)",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True, kw_only=True)
class WriteCode(Question):
    kind = "code"
    prompt = "Write the function that is described here."

    language: str = "python"
    function: str = "fit"
    returns: tuple[str, ...] = ("coef",)
    slip: Fraction = Fraction(1)

    def draw(self, rng: Random) -> Variant:
        if (language := self.language.lower()) not in SUFFIXES:
            raise BadKey("language", "choose python or r")
        if not re.fullmatch(r"[A-Za-z]\w*", self.function, re.ASCII):
            raise BadKey("function", "it must be a plain name, such as fit")
        if not self.returns or not set(self.returns) <= set(RETURNS):
            raise BadKey("returns", f"choose from {', '.join(RETURNS)}")
        keys = [key for key in RETURNS if key in self.returns]
        if language == "python":
            name, container = "Python", "a dict"
            key = PYTHON.format(
                function=self.function, items=", ".join(f'"{k}": {RETURNS[k][1]}' for k in keys)
            )
        else:
            name, container = "R", "a list"
            key = R.format(function=self.function, items=", ".join(f"{k} = {RETURNS[k][2]}" for k in keys))
        file = self.function + SUFFIXES[language]
        takes = " takes a matrix X of full rank, whose first column is ones, and a vector y."
        where = "Put it in a code block, a code cell or a verbatim environment below, or hand it in as "
        statement = (
            Paragraph(
                (f"In {name}, ", Code(f"{self.function}(X, y)"), f"{takes} It returns {container} of:")
            ),
            Items(tuple((Code(k), f", {RETURNS[k][0]}") for k in keys)),
            Paragraph(("It must stay accurate when X is ill-conditioned. ", where, Code(file), ".")),
        )
        facts = {"function": self.function, "suffix": SUFFIXES[language], "returns": keys}
        return Variant(facts, statement, answer=(Verbatim(key, language),), files={file: key})

    def judge(self, facts: Facts, answer: Answer) -> Outcome:
        function, suffix = facts["function"], facts["suffix"]
        files = [decode(data) for name, data in answer.files if name.lower().endswith(suffix.lower())]
        inline = "\n".join(_BLOCK.findall(answer.typed)) or answer.typed
        programs = {
            text.replace("\r\n", "\n").strip() for text in (*files, inline) if defines(text, function)
        }
        if not programs:
            return Outcome(None, f"No definition of {function} was found.")
        if len(programs) > 1:
            return Outcome(None, f"{len(programs)} different definitions of {function} were found.")
        return _validated(self, programs.pop(), function, suffix, tuple(facts["returns"]))


def defines(program: str, function: str) -> bool:
    return bool(re.search(rf"^(?:def {function}\b|{function}\s*(?:<-|=))", program, re.MULTILINE))


@lru_cache(maxsize=64)
def _validated(
    question: WriteCode, program: str, function: str, suffix: str, keys: tuple[str, ...]
) -> Outcome:
    """Each key that is returned has an equal share, and each fault that is found costs one slip."""
    from olsproof.verbs.validate import validate
    from verify.code.quantities import KINDS

    with TemporaryDirectory() as folder:
        path = Path(folder, f"answer{suffix}")
        path.write_text(program + "\n", encoding="utf-8")
        try:
            found = validate(f"{path}:{function}", timeout=SECONDS, ignore=set(KINDS) - set(keys))
        except UsageError as error:
            return Outcome(None, f"It could not be run: {error}".replace(str(path), path.name))
    notes = [each.message.replace(str(path), path.name) for each in found.diagnosis]
    verdicts = {key: found.quantities[key].verdict for key in keys if key in found.quantities}
    if found.verdict == "error" or not verdicts or len(found.judgement.trials) < found.planned:
        return Outcome(None, " ".join(["It gave no results to judge.", *notes[:1]]))
    faulty = {key for key, verdict in verdicts.items() if verdict != "accurate"}
    faults = [mistake_words(each.kind) for each in found.diagnosis if faulty & set(each.keys)]
    mark = question.marks * len(verdicts) / len(keys) - question.slip * max(len(faults), bool(faulty))
    if set(verdicts.values()) == {"wrong"}:
        mark = Fraction(0)
    summary = ", ".join(f"{key} is {verdicts.get(key, 'missing')}" for key in keys) + "."
    return Outcome(max(mark, Fraction(0)), summary, tuple(faults), tuple(map(Paragraph, notes)))
