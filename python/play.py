"""What kduel starts in the user's interpreter. It is not for people to run."""

import sys

from kduel._player import play

if __name__ == "__main__":
    sys.exit(play(sys.argv[1]))
