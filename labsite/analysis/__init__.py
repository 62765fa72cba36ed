"""Storage, figures and pages for analyses of Tartarus agents."""
