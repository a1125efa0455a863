"""The trusted kernel. It alone says that two expressions are equal, and under which assumptions."""
