"""How many floats the processor handles in one instruction."""

import numpy as np


def _processor_width() -> int:
    extensions = np.show_config(mode="dicts").get("SIMD Extensions", {}).get("found", [])
    if any(name.startswith(("AVX512", "X86_V4")) for name in extensions):
        return 8
    return 4


WIDTH = _processor_width()
