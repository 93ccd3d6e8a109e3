"""Print one table of speed ratios: python -m tools.bench [AREA ...]

Each module in this folder that has `rows(scratch)` is an area.
"""

import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

from tools.bench.timing import seal

areas = sys.argv[1:] or [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
modules = [importlib.import_module(f"tools.bench.{area}") for area in areas if area != "__main__"]
print("| What | Measured against | Ratio | Target | |\n|---|---|---:|---:|---|")
for module in modules:
    if hasattr(module, "rows"):
        with tempfile.TemporaryDirectory() as scratch:
            seal(Path(scratch))
            for row in module.rows(Path(scratch)):
                print(row, flush=True)
