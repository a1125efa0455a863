"""Every known mistake, the most telling first."""

from derive.mistakes import confusions, copying, expanding, matrices

MISTAKES = (*expanding.mistake, *matrices.mistake, *copying.mistake, *confusions.mistake)
