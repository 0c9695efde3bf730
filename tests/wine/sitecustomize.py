"""Make Wine's clock tick as that of Windows does. Dask waits for ever for two equal readings."""

import time

_exact = time.time
time.time = lambda: _exact() // (1 / 64) / 64
