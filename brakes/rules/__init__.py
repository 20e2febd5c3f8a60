"""The checks that code makes: policy evaluation and evidence. Nothing here calls a model."""
