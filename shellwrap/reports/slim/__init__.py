"""Shorten an instruction file without changing what it says."""
