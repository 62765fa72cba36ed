"""Storage, figures and pages for the metamaze study."""
