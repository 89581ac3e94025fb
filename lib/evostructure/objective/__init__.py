"""Search spaces, and the evaluator that stands between every algorithm and the function."""
