"""Turn the clients' transcript files into one stream of events."""
