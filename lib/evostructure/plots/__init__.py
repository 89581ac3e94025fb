"""Pictures of grammars, structures and runs, from arrays and frames. Imported on first use."""
