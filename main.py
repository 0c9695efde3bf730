"""Open the TrainSize window from a checkout: `uv run main.py [FILE]`."""

from trainsize_gui.launch import main

if __name__ == "__main__":
    raise SystemExit(main())
