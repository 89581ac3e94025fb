"""The regression models and the clustering of Oliwa (2013)."""
