"""Settings as command-line options, in both directions."""
