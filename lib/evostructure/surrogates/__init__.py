"""Regression models and clustering, in scikit-learn's fit/predict form."""
