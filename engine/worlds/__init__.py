"""The worlds that a lab knows, and their bridges to Gymnasium."""
