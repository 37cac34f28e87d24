"""What a model is sent of a conversation: API formats, prices, and what to trim when."""
