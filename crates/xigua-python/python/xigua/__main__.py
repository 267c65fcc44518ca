"""The `xigua` command."""

import os
import shutil
import signal
import sys
import sysconfig

from . import _native


def main() -> None:
    # Python's own handler would hold Ctrl-C back until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    is_script = __name__ != "__main__"
    script = sys.argv[0] if is_script else shutil.which("xigua", path=sysconfig.get_path("scripts"))
    sys.exit(_native.main(os.path.abspath(script) if script else "xigua", ["xigua", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
