"""`python -m tickwire` is the `tickwire` command."""

import sys

from tickwire.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
