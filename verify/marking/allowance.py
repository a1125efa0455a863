"""The work that one file may take.

Reading a formula, judging an equation and explaining a step each stop at a limit of their own. This bounds
how many there are. Each has a price, which is paid whether or not its answer is in a cache, so that a
verdict depends neither on the machine nor on the files that came before.
"""

WORK = 1_000_000
REASON = "This could not be decided: the file passes the limit on work."

READING = 5  # and one for each character
JUDGING = 30  # and one for each part of the equation
TESTING = 1_000  # more, where there is no proof and every design is tried
GIVING_UP = 20_000  # more, where the evaluator reached its own limit
EDITING = 10  # one edit of a false line
WEIGHING = 1_000  # the other readings of a line that does not hold, its diagnosis and its counterexample
EXPLAINING = 500  # the search for the rules behind one step


class Exhausted(Exception):
    pass


class Allowance:
    def __init__(self) -> None:
        self.left = WORK

    @property
    def is_half_spent(self) -> bool:
        return self.left < WORK // 2

    def affords(self, price: int) -> bool:
        """Pay the price, and say whether there was enough."""
        self.left -= price
        return self.left >= 0

    def spend(self, price: int) -> None:
        if not self.affords(price):
            raise Exhausted
