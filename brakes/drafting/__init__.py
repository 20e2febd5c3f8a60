"""Have a model propose a policy file from a policy written in prose, for a person to review."""
