"""Published models that turn a text or a picture into numbers, its embedding."""
