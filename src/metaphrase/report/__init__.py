"""One page on the tracked runs, with its tables as Markdown, CSV and LaTeX."""
