"""Known failures: `track` gives each an issue, `why` cites it, and one comment there says whom it has hit."""
