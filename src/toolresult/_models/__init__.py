"""The model APIs: what each takes, and how a result is fitted to it."""
