"""One interface to every model: answer this with JSON that fits this schema."""
