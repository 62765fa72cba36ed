"""Any agent in any world: what each must offer, the one rollout, and the one kernel that plays in lanes."""
