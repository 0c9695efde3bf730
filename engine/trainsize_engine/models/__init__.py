"""The classifiers. `registry` lists them."""
