"""Ways to get answers out of code: a call, a child process, a command or a file."""
