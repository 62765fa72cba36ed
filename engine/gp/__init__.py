"""Genetic programming with indexed memory: the language, its evaluator and its searches. Knows no world."""
