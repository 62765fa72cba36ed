"""What the studies share whose runs search for an agent: their work, records, costs and tables."""
