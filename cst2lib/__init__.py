"""Backpropagation through an NLP pipeline."""
