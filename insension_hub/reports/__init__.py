"""The one reader of the journal: what happened, for the page and for files."""
