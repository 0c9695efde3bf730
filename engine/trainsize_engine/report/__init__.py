"""From results to cards, and from cards to text, figures and files."""
