"""The bundle's `trainsize-cli`."""

from trainsize_engine.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
