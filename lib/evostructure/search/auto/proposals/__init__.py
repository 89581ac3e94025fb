"""The ways in which the `Proposer` finds points."""
