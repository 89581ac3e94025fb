"""Schema Grammar (Cox 2015): the model, its inference, parsing and information measures."""
