"""What a command line does, worked out once for shaping and policy alike."""
