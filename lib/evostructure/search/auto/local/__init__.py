"""Trust regions over real variables, which both the real search and the Proposer use."""
