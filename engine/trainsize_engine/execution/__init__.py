"""Where models are trained: local processes, or a Dask cluster."""
