"""How the kernel gives up. Work is counted, never timed, so a verdict is the same on every machine.

(A + B + C)²⁰ has 3²⁰ words. Multiplying it out passes WORK near the tenth factor, OutOfWork is raised, and
the claim is left uncertified, with that as the reason. Giving up can lose a proof, and never makes one.
"""

WORK = 400_000  # one unit is a word rewritten, or about twenty products of monomials
ATOMS = (32, 96, 288)  # distinct scalars: most claims fit the first size, which is the quickest
RULES_PER_RELATION = 60  # completion need not end, and stopping early only loses proofs
LONGEST_OVERLAP = 40
HIGHEST_POWER = 64
MOST_INDICES = 4  # free ones, where each way for them to coincide must be tried
MOST_BRANCHES = 16  # of a proof, where divisors may be 0
HIGHEST_MOMENT = 8  # its degree in the errors


class GiveUp(Exception):
    """The kernel has no normal form for this. That says nothing about its truth."""


class NoInverse(GiveUp):
    pass


class Contradiction(GiveUp):
    """What has been assumed cannot all be so."""


class OutOfWork(GiveUp):
    pass


class OutOfAtoms(OutOfWork):
    pass
