"""Accounts of tokens saved and spent."""
