"""The kinds of question: how each is drawn for a student, and how its answer is judged."""
