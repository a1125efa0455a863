"""Marking a document: how its notation is read, what each line is for, and whether it holds."""
