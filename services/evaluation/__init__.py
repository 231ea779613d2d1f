"""Evaluation and promotion: splits, trials, metrics, confidence intervals and experiments."""
