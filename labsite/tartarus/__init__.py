"""Storage, figures and pages for the Tartarus study."""
