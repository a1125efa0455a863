"""The inputs of each verb, drawn afresh for each run, and the jobs to time on them."""
