"""Any groups side by side, in any measure: what Compare, `lab compare` and Python all show."""
