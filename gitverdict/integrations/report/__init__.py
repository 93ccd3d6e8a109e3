"""One self-contained HTML page of decisions and reviews."""
