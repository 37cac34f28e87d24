"""The tool results of the conversation that runs us, from each client's own record of it."""
