"""The value of an expression on a design. It shares no logic with the kernel."""
