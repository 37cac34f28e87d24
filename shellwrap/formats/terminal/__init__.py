"""What a terminal would leave on its screen."""
