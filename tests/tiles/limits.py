"""What the tests of --memory share."""

import os
import re

import pytest
from programs import refusal

unsanitized = pytest.mark.skipif(os.environ.get("SANITIZED") == "1", reason="measures memory")


def least_memory(folder, op, source, **options):
    message = refusal(folder, op, source, memory="16M", **options)
    return int(re.search(r"at least (\d+)M", message)[1])
