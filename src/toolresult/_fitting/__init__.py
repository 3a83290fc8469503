"""Fit results and conversations to what an API and a model take."""
