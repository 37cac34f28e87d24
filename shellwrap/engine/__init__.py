"""The flow: check, run, render, mask, store, select, print, record."""
