"""The arena: any search learns any world from reward."""
