"""Small samples of large tables, from which `refit_projection.py` learns and checks the advice."""
