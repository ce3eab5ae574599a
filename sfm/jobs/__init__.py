"""The commands behind the workflow's rules: files in, files out."""

import sys

from sfm.collector import collect_rarely

if sys.argv[:1] == ["-m"]:  # one of them is about to run, and has imported nothing yet
    collect_rarely()
