"""Jobs, errors, files, words and settings: what every layer uses."""
