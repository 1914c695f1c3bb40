"""Regressors, fine-tuning, cross-validation and scores."""
