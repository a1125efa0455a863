"""Rules as data, and the matcher that applies them. They only propose: the kernel decides."""
