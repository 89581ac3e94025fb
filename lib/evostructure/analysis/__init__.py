"""The theses' analyses: Walsh coefficients, composition, linkage and sensitivity."""
