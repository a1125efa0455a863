"""What `check` and `prove` found. A report is written from it, and the verb's result joins the two."""
