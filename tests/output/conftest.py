import io

import pytest

from olsproof.document.model import (
    Code,
    Display,
    Document,
    Equations,
    Figure,
    Heading,
    Items,
    Line,
    Math,
    Paragraph,
    Table,
    Toned,
    Verbatim,
)

HOSTILE = (
    r"\input{x} \end{verbatim} $a$ 5% #1 & _b_ ^^5c ~ {c} [d](e) <script>alert(1)</script> *f* `g` | &amp; "
    "\x1b[31m 平均 😀 é ŷ"
)


def pixel():
    from PIL import Image

    stream = io.BytesIO()
    Image.new("RGB", (400, 60), "steelblue").save(stream, "png")
    return stream.getvalue()


@pytest.fixture(scope="session")
def sample():
    """Every kind of block, with lines and tables that are too long for a page."""
    beta = Math(r"\hat{\beta}", "β̂")
    solved = Math(r"\textcolor{blue}{(X^\top X)^{-1}} X^\top y", "(XᵀX)⁻¹Xᵀy", ((0, 7),))
    long_sum = Math(
        r"y^\top y \textcolor{blue}{"
        + r" - \beta^\top X^\top X \beta + \frac{1}{n} \lVert e \rVert^2" * 6
        + "}",
        "yᵀy" + " − βᵀXᵀXβ + ‖e‖²/n" * 6,
    )
    short = (
        Line(Math(r"X^\top X \hat{\beta}", "XᵀXβ̂"), Math(r"X^\top y", "Xᵀy"), "the normal equations", "1"),
        Line(beta, solved, ("multiply by ", Math("G", "G")), "2", implied=True),
        Line(
            None,
            Math(r"\operatorname{tr}(H) \mathbf{1} \sum_{i} \bar{y}\, \mathrm{SSE}_{(i)}", "tr H"),
            "",
            "3",
        ),
    )
    long = (Line(Math(r"S(\beta)", "S(β)"), long_sum, "expand the product, " * 9 + "and stop", "4"),)
    return Document(
        "The estimate β̂",
        (
            Paragraph(
                ("Here ", beta, " is ", Toned("proved", "good"), ", R² ≤ 1, ȳ, hᵢᵢ and ", Code("y ~ x"), ".")
            ),
            Display(solved),
            Heading("Steps"),
            Equations(short),
            Equations(long),
            Items(("first", ("second ", beta)), numbered=True),
            Table(
                ("term", beta, "note"),
                tuple((f"(x{i})", "-1.25", "a long note " * (i % 12)) for i in range(70)),
                "lrl",
                "Terms",
            ),
            Table(tuple("abcdefghij"), (("(Intercept)", *["-0.123456789"] * 9),)),
            Verbatim("b = X⁻¹ y\n    ^^^"),
            Figure(pixel(), "A picture"),
        ),
    )


@pytest.fixture(scope="session")
def hostile():
    """Text that means something to TeX, Markdown, HTML or a terminal, in every place that takes text."""
    y = Math("y", "y")
    return Document(
        HOSTILE,
        (
            Paragraph((HOSTILE, " ", Code(HOSTILE), " ", Toned(HOSTILE, "bad"))),
            Paragraph("# not a heading\n\n- nor a list"),
            Items((HOSTILE, "[1] cited")),
            Equations((Line(y, y, (HOSTILE, Code(HOSTILE)), "1"),)),
            Table((HOSTILE, "b"), (("[a]", Code(HOSTILE)), ("*", "two\nlines")), "ll", HOSTILE),
            Verbatim(HOSTILE + "\n```\n\n</pre>"),
            Figure(pixel(), HOSTILE),
        ),
    )
