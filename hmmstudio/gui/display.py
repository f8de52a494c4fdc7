"""Qt aborts, uncatchably, when it has no screen or lacks a library. This looks first, without loading it."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from hmmstudio.core.errors import StudioError

# Each library, with its package on Debian and Ubuntu.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
_SNAPSHOT = "`hmmstudio snapshot DIR` saves a picture of each panel without a display"


def prepare(needs_screen: bool) -> None:
    if not needs_screen:
        os.environ.setdefault("QT_LOGGING_RULES", "*.warning=false")  # about what a bare platform lacks
        if sys.platform == "win32":
            # Qt's own platform needs no screen there, and only it has the system's font and its fallbacks.
            os.environ.setdefault("QT_QPA_PLATFORM", "windows:dpiawareness=0")  # 96 dpi on any monitor
        else:
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if find_spec("PySide6") is None:
        raise StudioError("PySide6 is not installed. Install it with: pip install PySide6-Essentials")
    if not sys.platform.startswith("linux"):
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "").partition(";")[0] or (
        "wayland" if _has_wayland() else "xcb"
    )
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise StudioError(
            f"There is no display to open the window on. Run it on a desktop or with `ssh -X`; {_SNAPSHOT}."
        )
    if missing := missing_packages(x11=platform == "xcb"):
        after = (
            f"Once they are there, {_SNAPSHOT} too."
            if missing_packages(x11=False)
            else f"Meanwhile, {_SNAPSHOT}."
        )
        raise StudioError(
            f"Qt needs system libraries that are missing. On Debian or Ubuntu:\n"
            f"  sudo apt-get install {' '.join(missing)}\n{after}"
        )
    if platform == "xcb" and not _x_server_answers():
        raise StudioError(f"The display {os.environ['DISPLAY']} does not answer. Check DISPLAY; {_SNAPSHOT}.")


def can_draw() -> bool:
    """Whether figures can be drawn with no screen."""
    if find_spec("PySide6") is None:
        return False
    return not sys.platform.startswith("linux") or not missing_packages(x11=False)


def missing_packages(x11: bool) -> list[str]:
    return [
        package for library, package in (_ALWAYS | (_FOR_X11 if x11 else {})).items() if not _loads(library)
    ]


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _has_wayland() -> bool:
    socket = os.environ.get("WAYLAND_DISPLAY")
    return bool(socket) and Path(os.environ.get("XDG_RUNTIME_DIR", ""), socket or "").exists()


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # The connection stays open: a bare X server resets when its last client leaves.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
