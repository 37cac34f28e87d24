"""What may reach the agent: allow, deny, skip, the size cap and masking."""
