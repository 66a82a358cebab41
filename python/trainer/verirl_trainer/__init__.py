"""Supervised warm-up and GRPO on TRL, driven by a recipe."""
