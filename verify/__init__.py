"""Whether a claim holds: goals, provers, counterexample search, verdicts and reports."""
