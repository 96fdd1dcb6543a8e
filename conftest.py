import os
from pathlib import Path

import jax
import pytest

jax.config.update("jax_enable_x64", True)


@pytest.fixture(scope="session")
def reference():
    """The folder of outside data with known answers."""
    folder = os.environ.get("JAXRANK_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("JAXRANK_REFERENCE_DATA names no folder")
    return Path(folder)
