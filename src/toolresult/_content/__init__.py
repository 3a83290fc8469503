"""The typed centre, and how parts and outputs become it."""
