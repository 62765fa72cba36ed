"""Portegys' metamazes: their generator, teacher, training regimes and files."""
