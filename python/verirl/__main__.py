import sys

from verirl.cli import main

sys.exit(main())
