"""The hooks. Each framework has a reader and a writer of its messages, and shares all else."""
