"""Every faulty rule, the most telling first: where several explain a line, the first one names it."""

from derive.mistakes.confusions import CONFUSIONS, MISCOUNTS
from derive.mistakes.copying import COPYING, LOST_PARTS
from derive.mistakes.expanding import SHARING
from derive.mistakes.matrices import LOST_MATRICES, MATRICES

TELLING = (*SHARING, *MATRICES, *COPYING, *MISCOUNTS, *CONFUSIONS)
BROAD = (*LOST_MATRICES, *LOST_PARTS)
SLIPS = (*TELLING, *BROAD)
