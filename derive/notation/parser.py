"""Tokens to a syntax tree, by recursive descent. From loosest to tightest:

expression  =  term (("+" | "-") term)*
term        =  chain ("|_" "{" name "=" expression "}")*
chain       =  run (("*" | "·" | "/" | "@") run)*        in R, %*% binds tighter than the others
run         =  factor+                                   side by side
factor      =  primary ("'" | "^" exponent | subscript | ".T" | "[" index "]")*
primary     =  number | name | bracket | fraction | matrix | call | Σ chain | derivative chain
"""

from collections.abc import Callable
from dataclasses import replace

from derive.errors import Unreadable
from derive.notation import limits
from derive.notation.errors import NotAnEquation, OverLimit, UnknownName
from derive.notation.lexing.members import Dialect
from derive.notation.lexing.scanner import Token, closing, depth_change
from derive.notation.lexing.spellings import CLOSERS, listed
from derive.notation.lexing.words import routine
from derive.notation.meaning.names import Names
from derive.notation.syntax import Tree, over

_BRACKETS = ("(", "[", "{", r"\{")
_STARTS_FACTOR = listed(
    r"number name function frac √ Σ sum( partial nabla matrix left. ⟨ open| open‖ ( [ { \{"
)
_OPERATORS = listed("* · × / @ ⊙ ⊘ %o%")
_IN_INDEX = listed(", : - constant keyword number name")
_MOMENTS = listed("E Var var Cov cov Varhat Covhat corr SD")
_CONDITIONS = listed("X x X_1 X_2 x_i X_i x_0 x_h x_j")
_SOMETIMES_APPLIED = listed("V sigma s SSE SSR RSS MSE")  # V(y), σ²{b} and RSS(beta), or else products
_REREADINGS = 200


class Parser:
    def __init__(self, source: str, tokens: list[Token], span: range, dialect: Dialect, names: Names) -> None:
        self.source, self.dialect, self.names = source, dialect, names
        self.tokens, self.at = [*tokens, Token("", "", span.stop, span.stop + 1)], 0
        self.closer = ""  # what will close the innermost open bracket
        self.depth = self.rereadings = 0
        self.next = self.tokens[0]

    def whole(self) -> Tree:
        tree = self.expression()
        if self.next.kind:
            raise self.unexpected()
        return tree

    def take(self) -> Token:
        token = self.next
        if not token.kind:
            raise self.unexpected()
        self.go_to(self.at + 1)
        return token

    def go_to(self, place: int) -> None:
        self.at, self.next = place, self.tokens[place]

    def accept(self, kind: str) -> bool:
        return self.next.kind == kind and bool(self.take())

    def expect(self, kind: str) -> Token:
        if self.next.kind != kind:
            raise self.unexpected()
        return self.take()

    def peek(self, ahead: int) -> Token:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)]

    @property
    def stop(self) -> int:
        """Where the last token that was taken ends."""
        return self.tokens[self.at - 1].stop

    def fail(self, problem: str, span: range, hint: str = "") -> Unreadable:
        return Unreadable(problem, hint, self.source, span)

    def unexpected(self) -> Unreadable:
        token = self.next
        if not token.kind:
            return self.fail("an expression is missing here", token.span)
        written = self.source[token.start : token.stop]
        if token.kind in ("relation", "≠", "∈"):
            return NotAnEquation(f"{written} is not an equals sign", "", self.source, token.span)
        if token.kind in CLOSERS.values() and not self.closer:
            return self.fail(f"this {written} closes no bracket", token.span)
        return self.fail(f"{written} was not expected here", token.span)

    def expression(self) -> Tree:
        terms = [self.signed(self.term)]
        while self.next.kind in ("+", "-"):
            sign = self.take()
            terms.append(_with_sign(sign, self.signed(self.term)))
        return terms[0] if len(terms) == 1 else over("add", *terms)

    def signed(self, operand: Callable[[], Tree]) -> Tree:
        if self.next.kind not in ("+", "-"):
            return operand()
        return _with_sign(self.take(), operand())

    def term(self) -> Tree:
        tree = self.chain()
        while self.accept("at"):
            closer = CLOSERS[self.take().kind]
            outer, self.closer = self.closer, closer
            variable = self.expression()
            setting = (variable, self.expression()) if self.accept("=") else (_beta(variable), variable)
            self.closer = outer
            tree = Tree("at", tree.start, self.expect(closer).stop, (tree, *setting))
        return tree

    def chain(self) -> Tree:
        tree = self.tight_product()
        while self.next.kind in _OPERATORS:
            sign = self.take().kind
            right = self.signed(self.tight_product)
            if sign == "/":
                tree = self.divided(tree, right)
            elif sign in ("⊙", "⊘") or (sign == "*" and self.dialect != "math"):
                tree = over("elementwise", tree, right, text="/" if sign == "⊘" else "*")
            elif sign == "%o%":
                tree = over("call", tree, right, text="outer")
            else:
                tree = _times(tree, right, sign if sign in ("@", "*") else "·")
        return tree

    def tight_product(self) -> Tree:
        tree = self.run()
        while self.dialect == "r" and self.accept("@"):
            tree = _times(tree, self.signed(self.run), "@")
        return tree

    def divided(self, left: Tree, right: Tree) -> Tree:
        """Read a/b c as (a/b) c, and keep a/(b c) in mind."""
        if right.kind != "product" or right.text:
            return over("divide", left, right)
        divisor, *rest = right.children
        plain = over("product", over("divide", left, _as_number(divisor)), *rest)
        if divisor.kind == "group" or any(factor.kind == "sum" for factor in rest):
            return plain
        if any(factor.kind == "transpose" for factor in right.children):
            return over("either", plain, over("unlikely", over("divide", left, right)))
        advice = "Put brackets round the whole divisor."
        return over("either", plain, over("doubtful", over("divide", left, right), text=advice))

    def run(self) -> Tree:
        factors = [self.factor()]
        while self.starts_factor():
            if self.next.kind == "number" == factors[-1].kind and "1" not in (
                self.next.text,
                factors[-1].text,
            ):
                raise self.fail("two numbers stand side by side", self.next.span, "Put * between them.")
            factors.append(self.factor())
        return _side_by_side(factors)

    def starts_factor(self) -> bool:
        kind = self.next.kind
        if kind in ("|", "‖"):
            return kind != self.closer and not self.is_condition()
        return kind in _STARTS_FACTOR and not (kind == "partial" and self.closer == "partial")

    def is_condition(self) -> bool:
        """Whether the next | is the one of E(y | X): no other follows it inside the same brackets."""
        depth = 0
        for token in self.tokens[self.at + 1 :]:
            depth += depth_change(token)
            if depth < 0 or (depth == 0 and token.kind == self.next.kind):
                return depth < 0
        return True

    def factor(self) -> Tree:
        self.depth += 1
        if self.depth > limits.MAX_NESTING:
            raise limits.too_deep().at(self.source, self.next.span)
        tree = self.postfixed(self.primary())
        self.depth -= 1
        return tree

    def postfixed(self, tree: Tree) -> Tree:
        while True:
            token = self.next
            match token.kind:
                case "'":
                    tree = Tree("transpose", tree.start, max(tree.stop, self.take().stop), (_as_ones(tree),))
                case "^" | "**":
                    tree = self.power(tree)
                case "script":
                    tree = _subscripted(tree, self.take())
                case "method":
                    tree = self.method(tree)
                case "[" if self.is_index(tree):
                    tree = self.index(tree)
                case _:
                    return tree

    def power(self, base: Tree) -> Tree:
        sign = self.take()
        if self.next.kind == "{" and self.peek(1).kind == "⊙":
            del self.tokens[self.at + 1]
            sign = sign._replace(kind="⊙")
        exponent = self.signed(self.primary)
        if sign.kind == "**" == self.next.kind:
            raise self.fail("a power of a power needs brackets", self.next.span)
        kind = "⊙" if sign.text == ".^" else sign.kind
        return Tree("power", base.start, max(base.stop, exponent.stop), (base, exponent), kind)

    def method(self, owner: Tree) -> Tree:
        token = self.take()
        if token.text == "T":
            return Tree("transpose", owner.start, token.stop, (owner,))
        function = "inv" if token.text == "I" else routine(token, self.source)
        arguments = self.arguments(function) if self.next.kind == "(" and token.text != "I" else []
        return Tree("call", owner.start, self.stop, (owner, *arguments), function)

    def is_index(self, base: Tree) -> bool:
        """Whether the next square bracket picks entries, as in H[i, i], and is not a factor."""
        inside = self.tokens[self.at + 1 : closing(self.tokens, self.at)]
        names = [token for token in inside if token.kind == "name"]
        are_indices = all(token.text in self.names.letters and not token.script for token in names)
        if not (inside and are_indices and all(token.kind in _IN_INDEX for token in inside)):
            return False
        is_difference = any(
            a.kind in ("name", "number") and b.kind not in ",:"
            for a, b in zip(inside, inside[1:], strict=False)
        )
        return self.next.start == self.stop and not is_difference and base.kind != "number"

    def index(self, base: Tree) -> Tree:
        axes = []
        while (separator := self.take()).kind != "]":
            colon = ":" * self.accept(":")
            is_whole = colon or self.next.kind in (",", "]")
            axes.append(Tree("all", separator.start, self.stop, (), colon) if is_whole else self.argument())
            if self.next.kind not in (",", "]"):
                raise self.unexpected()
        return Tree("index", base.start, self.stop, (base, *axes))

    def primary(self) -> Tree:
        token = self.next
        match token.kind:
            case "name":
                return self.name()
            case "number" | "constant":
                self.take()
                return Tree(
                    "number" if token.kind == "number" else "constant",
                    token.start,
                    token.stop,
                    (),
                    token.text,
                )
            case "(" if self.is_bracketed_derivative():
                return self.derivative(wrapped=True)
            case "(" | "[" | "{" | "\\{" | "matrix":
                return self.bracket()
            case "|" | "‖" | "open|" | "open‖":
                return self.norm()
            case "frac":
                return self.fraction()
            case "function":
                return self.call()
            case "Σ" | "sum(":
                return self.sum()
            case "partial":
                return self.derivative()
            case "nabla":
                return self.nabla()
        return self.rare_primary()

    def rare_primary(self) -> Tree:
        token = self.next
        if self.accept("√"):
            radicand = self.primary() if self.next.kind in _BRACKETS else self.factor()
            return Tree("call", token.start, radicand.stop, (radicand,), "sqrt")
        if self.accept("⟨"):
            self.go_to(self.at - 1)
            return Tree("call", token.start, token.stop, tuple(self.arguments("dot")), "dot")
        if self.accept("left."):
            return self.evaluated_at()
        raise self.unexpected()

    def evaluated_at(self) -> Tree:
        r"""Read `\left. a + b \right|_{...}`, where the bar covers the whole sum."""
        body = self.expression()
        *terms, last = body.children if body.kind == "add" else (body,)
        sign, setting = (last, last.children[0]) if last.kind == "negative" else (None, last)
        if setting.kind != "at":
            raise self.unexpected()
        inner = replace(sign, children=setting.children[:1]) if sign else setting.children[0]
        return replace(
            setting, children=(over("add", *terms, inner) if terms else inner, *setting.children[1:])
        )

    def name(self) -> Tree:
        token = self.take()
        name = Tree("name", token.start, token.stop, (), token.text, token.script)
        is_function = self.names.function(token.text, token.script) is not None
        if not is_function and (token.script or token.text not in _SOMETIMES_APPLIED):
            return name
        is_squared = not is_function and [self.peek(ahead).text for ahead in range(4)] == ["^", "{", "2", "}"]
        opening = self.at + 4 * is_squared
        is_deviation = token.text in ("sigma", "s") and not is_function
        if (
            self.tokens[opening].kind not in ((r"\{",) if is_deviation else ("(", "["))
            or is_squared > is_deviation
        ):
            return name
        following = self.tokens[min(closing(self.tokens, opening) + 1, len(self.tokens) - 1)]
        stands_alone = following.kind not in ("'", "^", "**", "script", "method")
        if not (is_function or stands_alone):
            return name
        head = self.power(name) if is_squared else name
        arguments = self.arguments("Var" if token.text == "V" else "")
        return Tree("apply", token.start, self.stop, (head, *arguments), "or times" if stands_alone else "")

    def within(self, opener: Token, read: Callable[[], list[list[Tree]]]) -> list[list[Tree]]:
        outer, self.closer = self.closer, CLOSERS.get(opener.kind, opener.kind)
        rows = read()
        if not self.accept(self.closer):
            if self.next.kind and self.next.kind not in CLOSERS.values():
                raise self.unexpected()
            raise self.fail("this bracket is never closed", opener.span)
        self.closer = outer
        return rows

    def rows(self) -> list[list[Tree]]:
        rows = [[self.expression()]]
        if self.accept("over"):
            return [[over("divide", rows[0][0], self.expression())]]
        while self.next.kind in (",", ";", ":") or (self.next.kind == "|" and self.closer == "]"):
            if self.take().kind == ";":
                if self.next.kind == "end":
                    break
                rows.append([])
            rows[-1].append(self.expression())
        return rows

    def bracket(self) -> Tree:
        opener = self.take()
        rows = self.within(opener, self.rows)
        start, stop, first = opener.start, self.stop, rows[0][0]
        if len(rows) == 1 == len(rows[0]):
            group = Tree("group", start, stop, (first,), opener.kind)
            if opener.kind in "[(" and first.kind == "product" and all(map(_is_block, first.children)):
                return over(
                    "either",
                    group,
                    over("unlikely", Tree("grid", start, stop, (over("row", *first.children),))),
                )
            return group
        if len(rows) == 1 and all(
            cell.kind == "grid" and cell.text == "[" == opener.kind for cell in rows[0]
        ):
            return Tree("grid", start, stop, tuple(row for cell in rows[0] for row in cell.children))
        grid = Tree("grid", start, stop, tuple(over("row", *row) for row in rows), opener.kind)
        return over("call", grid, text="det") if opener.text == "vmatrix" else grid

    def norm(self) -> Tree:
        opener = self.take()
        [[inside]] = self.within(opener, lambda: [[self.expression()]])
        return Tree("norm", opener.start, self.stop, (inside,), opener.kind[-1])

    def fraction(self) -> Tree:
        if self.peek(2).kind == "partial":
            return self.derivative()
        start = self.take().start
        return Tree("divide", start, (parts := (self.bracket().bare, self.bracket().bare))[1].stop + 1, parts)

    def argument(self) -> Tree:
        if self.next.kind == "keyword":
            keyword = self.take()
            return replace(over("keyword", self.expression(), text=keyword.text), start=keyword.start)
        return self.expression()

    def arguments(self, function: str) -> list[Tree]:
        def listed_arguments() -> list[list[Tree]]:
            found = [] if self.next.kind == self.closer else [self.argument()]
            while self.accept(","):
                found.append(self.argument())
            if self.next.kind == "|" and function in _MOMENTS:
                self.skip_condition()
            return [found]

        return self.within(self.take(), listed_arguments)[0]

    def skip_condition(self) -> None:
        """Pass over "| X", which changes nothing because X is fixed."""
        bar = self.take()
        while self.next.kind in ("name", ",", "="):
            token = self.take()
            if token.kind == "name" and "_".join(filter(None, (token.text, token.script))) not in _CONDITIONS:
                raise self.fail("a moment can be conditional only on X", range(bar.start, token.stop))

    def call(self) -> Tree:
        function = self.take()
        if self.next.kind == "script" and function.text == "E":
            self.take()
        if self.next.kind == "^" and self.peek(4).kind in _BRACKETS:  # E^2(y), corr^2(y, yhat)
            exponent = self.take() and self.primary()
            return over("power", self.applied(function), exponent, text="^")
        return self.applied(function)

    def applied(self, function: Token) -> Tree:
        if self.next.kind not in _BRACKETS:
            if not self.starts_factor():
                if len(function.text) == 1:
                    raise UnknownName.called(function.text, self.source, function.span)
                raise self.fail(f"{function.text} needs something to act on", function.span)
            factors = [self.factor()]
            while self.next.kind == "name":
                factors.append(self.factor())
            return Tree("call", function.start, self.stop, (_side_by_side(factors),), function.text)
        opening = self.at
        arguments = self.arguments(function.text)
        call = Tree("call", function.start, self.stop, tuple(arguments), function.text)
        return self.with_wider_reach(call, opening) if len(arguments) == 1 else call

    def with_wider_reach(self, call: Tree, opening: int) -> Tree:
        """Books write E(a - b)^2 and tr(X'X)^-1 with no outer bracket, so keep that reading too."""
        inside, is_round = call.children[0], self.tokens[opening].kind == "("
        if call.text == "E" and inside.kind == "add":
            goes_on = self.next.kind in ("^", "**") or (is_round and self.next.kind in ("'", "("))
        else:
            is_inverse = [self.peek(ahead).text for ahead in range(4)] == ["^", "{", "-", "1"]
            goes_on = call.text == "tr" and inside.kind == "product" and is_inverse
        if not goes_on:
            return call
        self.rereadings += 1
        if self.rereadings > _REREADINGS:
            raise OverLimit("too much here can be read in two ways", "Add brackets.", self.source, call.span)
        after = self.at
        plain = self.rest_of_run(call)
        self.go_to(after)
        wide = replace(call, children=(self.rest_of_run(over("group", inside, text="(")),))
        if call.text == "tr" or not is_round:
            wide = over("doubtful", wide, text=f"Put brackets round all that {call.text} applies to.")
        return replace(over("either", plain, wide), stop=self.stop)

    def rest_of_run(self, first: Tree) -> Tree:
        factors = [self.postfixed(first)]
        while self.next.kind in ("(", "name") and factors[0].kind != "power":
            factors.append(self.factor())
        return _side_by_side(factors)

    def sum(self) -> Tree:
        sign = self.next
        if sign.kind == "sum(" and self.is_sum_call():
            self.take()
            arguments = self.arguments("sum")
            return Tree("call", sign.start, self.stop, tuple(arguments), "sum")
        self.take()
        body = self.signed(self.chain)
        return Tree("sum", sign.start, body.stop, (body,), sign.text, sign.script)

    def is_sum_call(self) -> bool:
        """Tell sum(e^2) and sum(x_i)^2, which end at their bracket, from sum(x_i - xbar)^2, which goes on."""
        end = closing(self.tokens, self.at + 1)
        inside = self.tokens[self.at + 2 : end]
        if self.dialect != "math" or not any(self.names.is_indexed(token) for token in inside):
            return True
        depth, has_terms = 0, False
        for token in inside:
            depth += depth_change(token)
            has_terms |= depth == 0 and token.kind in ("+", "-")
        following = self.tokens[min(end + 1, len(self.tokens) - 1)].kind
        return following not in _STARTS_FACTOR | {"'", "*", "·"} and not (
            has_terms and following in ("^", "**")
        )

    def is_bracketed_derivative(self) -> bool:
        return [self.peek(ahead).kind for ahead in (1, 2, 3, 4, 5)] == [
            "partial",
            "/",
            "partial",
            "name",
            ")",
        ]

    def derivative(self, wrapped: bool = False) -> Tree:
        """Read ∂f/∂β or ∂/∂β f, on a line or as a fraction, of the first or second order."""
        start = self.next.start
        is_fraction = self.next.kind == "frac"
        self.go_to(self.at + (2 if is_fraction else int(wrapped)))
        self.expect("partial")
        is_second = self.accept("^") and self.is_two()
        if is_fraction:
            body = None if self.next.kind == "}" else self.expression()
            self.expect("}")
            is_enclosed = bool(self.expect("{"))
        else:
            body = None if self.next.kind == "/" else self.run()
            self.expect("/")
            is_enclosed = self.accept("(")
        variables = [self.variable()]
        if is_second:
            variables += [self.variable()] if self.next.kind == "partial" else []
            variables = variables if len(variables) == 2 else self.twice(variables[0])
        if is_enclosed or wrapped:
            self.expect("}" if is_fraction else ")")
        body = body or self.chain()
        return Tree("derivative", start, self.stop, (body, *variables))

    def is_two(self) -> bool:
        order = self.primary()
        if order.bare.text != "2":
            raise self.fail("only first and second derivatives can be read", order.span)
        return True

    def variable(self) -> Tree:
        self.expect("partial")
        if self.next.kind != "name":
            return self.factor()
        token = self.take()
        return self.postfixed(Tree("name", token.start, token.stop, (), token.text, token.script))

    def twice(self, squared: Tree) -> list[Tree]:
        if squared.kind != "power" or squared.children[1].bare.text != "2":
            raise self.fail("a second derivative needs two variables below", squared.span)
        return [squared.children[0]] * 2

    def nabla(self) -> Tree:
        sign = self.take()
        variable, order = None, 1
        while self.next.kind in ("_", "^"):
            if self.take().kind == "^":
                order = 2 * self.is_two()
            else:
                variable = self.bracket() if self.next.kind in _BRACKETS else self.lone_name()
        body = self.chain()
        return Tree(
            "derivative",
            sign.start,
            body.stop,
            (body, *[variable or _beta(body)] * order),
            "" if variable else "∇",
        )

    def lone_name(self) -> Tree:
        token = self.expect("name")
        return Tree("name", token.start, token.stop, (), token.text, token.script)


def _beta(place: Tree) -> Tree:
    return Tree("name", place.start, place.stop, (), "beta")


def _with_sign(sign: Token, tree: Tree) -> Tree:
    return tree if sign.kind == "+" else Tree("negative", sign.start, tree.stop, (tree,))


def _times(left: Tree, right: Tree, sign: str) -> Tree:
    """Keep a chain of products flat, so that in (X'X)^-1 * e' * e the last two can make a scalar."""
    parts = [
        side.children if side.kind == "product" and side.text in ("", sign) else (side,)
        for side in (left, right)
    ]
    return over("product", *parts[0], *parts[1], text=sign)


def _side_by_side(factors: list[Tree]) -> Tree:
    """A 1 beside another factor, as in H1, is the ones vector, but not the 1 of 1(a + b)."""
    if len(factors) == 1:
        return factors[0]
    first = factors[0] if factors[1].kind == "group" else _as_ones(factors[0])
    return over("product", first, *map(_as_ones, factors[1:]))


def _as_ones(tree: Tree) -> Tree:
    return replace(tree, kind="name") if tree.kind == "number" and tree.text == "1" else tree


def _as_number(tree: Tree) -> Tree:
    return replace(tree, kind="number") if tree.kind == "name" and tree.text == "1" else tree


def _is_block(tree: Tree) -> bool:
    """Whether this could be the X_1 of [X_1 X_2]."""
    return tree.kind == "name" and (tree.script in ("1", "2") or tree.text in ("1", "x"))


def _subscripted(tree: Tree, script: Token) -> Tree:
    if tree.kind == "norm":
        return replace(tree, stop=script.stop, script=script.text)
    if tree.kind == "power" and tree.children[0].kind == "norm":  # ‖e‖^2_2
        return replace(
            tree, stop=script.stop, children=(_subscripted(tree.children[0], script), tree.children[1])
        )
    return Tree("entry", tree.start, script.stop, (tree,), "", script.text)
