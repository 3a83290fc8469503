"""The checks behind `toolresult validate`: files become values, values become entries, entries get findings."""
