"""Send a recorded conversation again as API requests, and bill it as a provider would."""
