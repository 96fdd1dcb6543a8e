"""What only a whole process may do: set global options, and exit."""

import gc
import os
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any, NoReturn


def main() -> NoReturn:
    """Run the command line. Ctrl-C and a closed pipe end it quietly, as they would ``cat``."""
    try:
        # Loading JAX and pandas makes many objects and no garbage.
        gc.set_threshold(200_000)
        _keep_compiled_programs()
        from jaxrank.cli.app import run

        code = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = 130
    except BrokenPipeError:
        code = 141
    sys.stderr.flush()
    os._exit(code)  # Taking JAX apart in good order would add a tenth to a short run.


def _keep_compiled_programs() -> None:
    """Turn on JAX's persistent cache. If it is damaged it is emptied, and the run goes on."""
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    ours, show = Path(root, "jaxrank"), warnings.showwarning
    if ours.is_absolute():
        os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(ours))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")

    def handle(message: Warning | str, *details: Any, **more: Any) -> None:
        if "persistent compilation cache" not in str(message):
            show(message, *details, **more)
        elif "reading" in str(message):
            shutil.rmtree(ours, ignore_errors=True)

    warnings.showwarning = handle
