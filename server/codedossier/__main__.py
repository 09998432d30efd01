import sys

from codedossier.frontends.cli.main import main

sys.exit(main())
