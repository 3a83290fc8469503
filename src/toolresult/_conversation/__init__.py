"""Check a whole conversation, and mend it until its API takes it."""
