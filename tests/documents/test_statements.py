"""A few lines with one habit of typesetting each, and the statements that must come of them."""

from itertools import pairwise

import pytest

from verify.documents.files import UnreadableFile, read_text


def found(text, kind="tex"):
    """Each statement with a sign as its members without spaces. Notes and qualifiers are named."""
    return [
        (f"{s.role}: " if s.role in ("note", "qualifier") else "")
        + "|".join("".join(member.text.split()) for member in s.members)
        for s in read_text(text, kind).statements
        if s.signs or s.role == "qualifier"
    ]


@pytest.mark.parametrize(
    "row",
    [
        r"a &= b \nonumber \label{eq:a=b} \tag*{(1)}",
        r"a & = & b \pause",
        r"a =& b.(\#eq:first)",
        r"a ={}& b \\[10pt]",
        r"a \mathrel{=} \textcolor[rgb]{1,0,0}{b} \vskip 2mm",
        r"\boxed{a = \alert<2->{b}}",
        r"\footnotesize a\;{=}\;b \non",
        r"{\color{red} a = b}",
        r"a \overset{(1)}{=} b\ \ \ \ (3)",
        r"a \underbrace{=}_{\text{Lemma}} b \hspace{1mm}",
        r"a \xlongequal{\text{def.}} b \medskip",
        r"a &= b & \tiny(X\beta \text{ is fixed)}",
        r"a &= b & X \text{ is fixed}",
        r"a &= b && \text{(AB)' = B'A'}",
        r"a ＝ b。",
        r"因为 a = b",
        r"a = b \quad \text{по условию}",
    ],
)
def test_layout_never_reaches_a_member(row):
    assert found(rf"\begin{{align}}{row}\end{{align}}") == ["a|b"]


@pytest.mark.parametrize(
    "gap", [r"\qquad", r"\hspace{1cm}", r"\hskip 2em", r"\ \ \ \ ", "~~~", "，", "&", r"\\[2ex]", r"\hfill"]
)
def test_equations_on_one_row_are_parted(gap):
    assert found(rf"\[ a = b {gap} c = d \]") == ["a|b", "c|d"]


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"a = b \hspace{2pt} c \;\;\; d", ["a|bcd"]),
        (r"a &= b \\ &\hspace{2cm} \times c", [r"a|b\timesc"]),
        (r"a &= (b \\ &\phantom{=} + c)", ["a|(b+c)"]),
        (r"a &= (b \\ &= c)", ["a|(b", "|c)"]),
        (r"a &= b \intertext{so, as $x = y$,} c &= d", ["a|b", "x|y", "c|d"]),
        (r"\mathbf{y=Xb+e}", [r"\mathbf{y}|\mathbf{Xb+e}"]),
        (r"\left\{ \begin{aligned} a &= b \\ c &= d \end{aligned} \right.", ["a|b", "c|d"]),
        (r"\text{SST = SSR}", [r"\text{SST}|\text{SSR}"]),
        (r"p = P(y = 1)", ["p|P(y=1)"]),
        (r"\mbox{\boldmath $u$} = v", [r"\boldsymbol{u}|v"]),
        (r"a_i = b, \; i = 1, \dots, n", ["a_i|b", r"qualifier: i|1,\dots,n"]),
        (r"a_i = b \ i=1,2,3", ["a_i|b", "qualifier: i|1,2,3"]),
        (r"a_i = b \quad (1 \le i \le n)", ["a_i|b", "qualifier: 1|i|n"]),
        (r"a_{ij} = 0 \quad \forall i \neq j", ["a_{ij}|0", "qualifier: i|j"]),
        (r"\forall j \; a_j = 0", ["qualifier: j", "a_j|0"]),
        (r"t = 1,96", ["t|1,96"]),
    ],
)
def test_rows(display, expected):
    assert found(rf"\[ {display} \]") == expected


@pytest.mark.parametrize("word", ["since", "car", "weil", "поскольку", "因为", "επειδή"])
def test_the_language_of_the_prose_changes_nothing(word):
    text = f"{word} $a = b$ {word}\n$$c = d \\text{{ {word} }} e = f$$ {word} $g = h$\n\n{word} x = y {word}"
    roles = [(s.role, s.members[0].text) for s in read_text(text, "markdown").statements if s.signs]
    assert roles[:4] == [("inline", "a"), ("shown", "c"), ("note", "e"), ("inline", "g")]
    assert found(text, "markdown")[-1] == "x|y"


@pytest.mark.parametrize(
    "text",
    [
        r"So \\(a\_1 = b\\).",
        r"\\[ a\_1 = b \\\\ \\]",
        "$$\n\\begin{align} a_1 &amp;= b \\end{align}\n$$ {#eq-first}",
        "> [!note] Title\n> $$\n> a_1 = b\n> $$",
        "```math\na_1 = b\n```",
        "```{math}\n:label: x=1\na_1 = b\n```",
        "```{theorem, name='x = 1'}\nSo $a_1 = b$.\n```",
        "So $`a_1 = b`$, and not ~~$c = d$~~.",
        "{% katex %}a_1 = b{% endkatex %} {% include x.html y=1 %}",
        '<script>var c = d</script><script type="math/tex">a_1 = b</script><iframe src="x"></iframe>',
        "$a_1 = b$ ![c = d](e.png){width=50%} `c = d` ``c = `d` ``\n\n    fit <- lm(y ~ x, data = d)\n",
        "$a_1 = b$\n{% highlight r %}\nc = d\n{% endhighlight %}\n::: {.box title=x}\n",
    ],
)
def test_markdown_dialects(text):
    assert found(text, "markdown") == ["a_1|b"]


def test_a_dotted_subscript_is_no_attribute():
    assert found("$y_{.jk} = b$", "markdown") == ["y_{.jk}|b"]


def test_code_in_latex_yields_nothing():
    assert found("  <<a, echo=FALSE>>=\n  x = 1\n  @\n\\texttt{x = 1} \\verb|y = 2| $a = b$") == ["a|b"]


def test_a_computed_number_is_recognised():
    [typed, knitted] = read_text("$a = 0.5$ and $b = `r round(x, 2)`$", "markdown").statements
    assert (typed.computed, knitted.computed) == (False, True)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"\bX \vx \matX \X", r"\boldsymbol{X} \boldsymbol{x} \boldsymbol{X} \mathbf{X}"),
        (r"\mb{X} \mb{y}", r"\boldsymbol{X} \boldsymbol{y}"),
        (r"\bfbeta \bbeta \mub", r"\boldsymbol{\beta} \boldsymbol{\beta} \boldsymbol{\mu}"),
        (r"\bhat \betahat \Xbar \hy \eps", r"\hat{\beta} \hat{\beta} \bar{X} \hat{y} \epsilon"),
        (r"\one \bone \zero", r"\mathbf{1} \boldsymbol{\mathbf{1}} \mathbf{0}"),
        (r"\E{y} \V(y)", r"\mathbb{E}\left[y\right] \operatorname{Var}(y)"),
        (r"\V \cov{a}{b} \tr A", r"\mathbf{V} \operatorname{cov}\left(a, b\right) \operatorname{tr} A"),
        (r"X\T X^\T X^{\tran} A\inv \inv{B}", r"X^\top X^\top X^{\top} A^{-1} (B)^{-1}"),
        (r"\ip{a}{b} \norm{e} \parenths{a+b}", r"\langle a, b\rangle \left\|e\right\| \left(a+b\right)"),
        (r"\sumin \sumi \SUM{j}{0}{k}", r"\sum_{i=1}^{n} \sum_{i} \sum_{j=0}^{k}"),
        (r"\pdv{S}{b} \pdv[2]{S}{b}", r"\frac{\partial S}{\partial b} \frac{\partial^2 S}{\partial b^2}"),
        (r"\RSS \thing", r"\mathrm{RSS} {\Xi_{\text{thing}}}"),
        (r"\fv{a+b}", r"\Xi_{\text{fv}}\left(a+b\right)"),
    ],
)
def test_an_unknown_macro_is_guessed_and_recorded(typed, meant):
    [statement] = read_text(f"$z = {typed}$", "tex").statements
    assert statement.members[1].text.replace(" ", "") == meant.replace(" ", "")
    assert statement.guessed
    assert all(name in typed for name in statement.guessed)


def test_only_what_was_guessed_is_recorded():
    text = r"\def\y{y} \[ \hat\y = a \mp \vartheta \oplus \ell \\ b = \bX \\ + \bZ \]"
    first, second = read_text(text, "tex").statements
    assert (first.members[0].text, first.guessed) == (r"\hat y", ())
    assert second.guessed == (r"\bX", r"\bZ")


def test_every_part_maps_to_what_was_typed():
    text = r"\def\y{y}\newcommand{\sq}[1]{#1^2}\def\is{=} So \[ \y \is \sq{a+b} = \norm{\bX} \]"
    [statement] = read_text(text, "tex").statements

    def typed(span):
        return text[span.start : span.stop]

    assert [typed(statement.source.span(m)) for m in statement.members] == [r"\y", r"\sq{a+b}", r"\norm{\bX}"]
    assert [typed(statement.source.span(sign)) for _, sign in statement.signs] == [r"\is", "="]
    assert typed(statement.display) == rf"\[ {typed(statement.span)} \]"


def test_an_undefined_pair_of_abbreviations_is_a_display():
    assert found(r"\beq a = b \eeq") == ["a|b"]


def test_a_wide_bomb_is_refused():
    names = "abcdefghij"
    levels = "".join("\\def\\" + a + "{" + ("\\" + b) * 10 + "}" for a, b in pairwise(names))
    with pytest.raises(UnreadableFile, match="more than a document can hold"):
        read_text(levels + r"$\a = 1$", "tex")
