"""Pictures of grammars, structures and runs. Imported on first use."""
