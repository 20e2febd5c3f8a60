"""What a run remembers of its tools' actions, so that none is repeated by mistake."""
