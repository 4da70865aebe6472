"""Make files that their owner alone can read, on every system.

`tempfile` is not used: on Windows before Python 3.13, it tries 2³¹ names in a folder that cannot
be written.
"""

import errno
import os
import secrets
import sys
from pathlib import Path
from typing import BinaryIO


def new_name() -> str:
    """Give a name that no other file has."""
    return secrets.token_hex(8)


def create(path: Path, *, private: bool) -> BinaryIO:
    """Open a new file for writing, and make the folders above it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600 if private else 0o666, exist_ok=False)
    if private and sys.platform == "win32":
        restrict(path)
    return path.open("wb")


def check_writable(folder: Path, *, private: bool) -> None:
    """Raise the error that making a file in a folder would, and leave nothing behind."""
    nearest = next(filter(os.path.lexists, (folder, *folder.parents)), None)
    if nearest is None:
        raise OSError(errno.ENODEV, "The drive does not exist")
    trial = nearest / f".commute-{new_name()}"
    try:
        create(trial, private=private).close()
    finally:
        if trial.exists():
            trial.unlink()


def restrict(path: Path) -> None:
    """Shut everybody but this user out of a file or a folder."""
    if sys.platform == "win32":  # where modes mean nothing
        import win32api
        import win32security as security

        token = security.OpenProcessToken(win32api.GetCurrentProcess(), security.TOKEN_QUERY)
        user, _ = security.GetTokenInformation(token, security.TokenUser)
        # Full access for this user, who alone is listed, and nothing inherited from above.
        rule = f"D:P(A;{'OICI' * path.is_dir()};FA;;;{security.ConvertSidToStringSid(user)})"
        allowed = security.ConvertStringSecurityDescriptorToSecurityDescriptor(rule, 1)
        try:
            security.SetFileSecurity(str(path), security.DACL_SECURITY_INFORMATION, allowed)
        except security.error:
            raise OSError(errno.ENOTSUP, "Files here cannot be made private") from None
    else:
        path.chmod(0o700 if path.is_dir() else 0o600)
