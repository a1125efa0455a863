"""The rules themselves, by subject. `derive.rules.book` lists them all."""
