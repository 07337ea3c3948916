"""Entry point that runs the `adsegment` command as `python -m adsegment`."""

import sys

from adsegment.cli import main

if __name__ == "__main__":
    sys.exit(main())
