"""Recurrent networks that learn from reward. Only `training` and `runtime` import JAX."""
