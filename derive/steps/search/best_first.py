"""The one search. It finds proofs, simplifies, explains links and names mistakes.

A caller plans tasks, each with the least that an answer from it can cost. The search runs the most promising
first, keeps the cheapest answer, and says why it stopped. Work is counted and never timed.

>>> tried = []
>>> def multiples_of(k):
...     for number in range(k, 100, k):
...         tried.append(number)
...         yield (number, k) if number % 7 == 0 else None
>>> def search(limit):
...     tried.clear()
...     search = Search(limit, work=lambda: len(tried))
...     search.plan(multiples_of(5), least=5)
...     search.plan(multiples_of(3), least=3)
...     return search.run()
>>> search(limit=50)
SearchResult(answer=21, ending='finished')
>>> search(limit=4)
SearchResult(answer=None, ending='out of work')
"""

import heapq
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from math import inf
from typing import Generic, Literal, TypeVar

Found = TypeVar("Found")
Attempts = Iterable[tuple[Found, float] | None]  # for each attempt, the answer and its cost, if it gave one
Ending = Literal["finished", "out of work", "out of patience"]


@dataclass(frozen=True)
class SearchResult(Generic[Found]):
    answer: Found | None
    ending: Ending

    @property
    def is_undecided(self) -> bool:
        """Whether there may be an answer that the search had no work left to find."""
        return self.answer is None and self.ending != "finished"


class Search(Generic[Found]):
    def __init__(self, limit: int, work: Callable[[], int], orders: int = 1) -> None:
        """`work` says how much is done so far. Several `orders` take turns until there is an answer."""
        self.limit, self.work = limit, work
        self.best: Found | None = None
        self.cost = self._patience_ends = inf
        self._queues: list[list[tuple[float, int]]] = [[] for _ in range(orders)]
        self._tasks: dict[int, tuple[Attempts[Found], float]] = {}
        self._numbers = count()

    def plan(self, attempts: Attempts[Found], least: float = 0, ranks: tuple[float, ...] = ()) -> None:
        """Tasks run by their rank in each order, or else by `least`. Of equals, the earlier runs first."""
        number = next(self._numbers)
        self._tasks[number] = attempts, least
        for queue, rank in zip(self._queues, ranks or (least,), strict=True):
            heapq.heappush(queue, (rank, number))

    def offer(self, answer: Found, cost: float, patience: float | None = None) -> None:
        """Keep the answer if it is the cheapest yet. `patience` is the work left for finding a better one."""
        if cost < self.cost:
            self.best, self.cost = answer, cost
            if patience is not None:
                self._patience_ends = self.work() + patience

    def run(self, good_enough: float = -inf) -> SearchResult[Found]:
        for turn in count():
            queue = self._queues[turn % len(self._queues) if self.best is None else 0]
            if not queue or self.cost <= good_enough or self._ending() != "finished":
                break
            attempts, least = self._tasks.pop(heapq.heappop(queue)[1], ((), inf))
            for found in attempts if least < self.cost else ():
                if found is not None:
                    self.offer(*found)
                if least >= self.cost or self._ending() != "finished":
                    break
        return SearchResult(self.best, self._ending())

    def _ending(self) -> Ending:
        if self.work() >= self.limit:
            return "out of work"
        return "out of patience" if self.work() >= self._patience_ends else "finished"
