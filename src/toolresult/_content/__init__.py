"""The typed items that a result consists of: texts, media, links and notes."""
