"""Times HMM Studio beside its peers: python -m tests.benchmarks [NAME ...]"""

import os
import sys
from importlib import import_module

from tests.benchmarks.harness import CORPORA

NAMES = (
    "reading",
    "baum_welch",
    "taggers",
    "one_by_one",
    "accuracy",
    "labelling",
    "segmenting",
    "window",
    "long_run",
    "startup",
    "doors",
    "many_tags",
    "scale",
)

if not CORPORA.is_dir():
    sys.exit(f"The public corpora are not in {CORPORA}; docs/benchmarks.md says where they come from.")
if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {unknown.pop()!r}; there are: {', '.join(NAMES)}")
os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
for name in sys.argv[1:] or NAMES:
    print(f"\n{name}", flush=True)
    import_module(f"tests.benchmarks.{name}").run()
