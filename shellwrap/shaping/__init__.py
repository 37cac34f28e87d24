"""Pure functions that choose which lines to show."""
