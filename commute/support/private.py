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
        import ntsecuritycon
        import win32api
        import win32security as security

        token = security.OpenProcessToken(win32api.GetCurrentProcess(), security.TOKEN_QUERY)
        user, _ = security.GetTokenInformation(token, security.TokenUser)
        inherited = path.is_dir() * (security.OBJECT_INHERIT_ACE | security.CONTAINER_INHERIT_ACE)
        allowed = security.ACL()
        allowed.AddAccessAllowedAceEx(
            security.ACL_REVISION, inherited, ntsecuritycon.FILE_ALL_ACCESS, user
        )
        only = security.DACL_SECURITY_INFORMATION | security.PROTECTED_DACL_SECURITY_INFORMATION
        try:
            security.SetNamedSecurityInfo(
                str(path), security.SE_FILE_OBJECT, only, None, None, allowed, None
            )
        except security.error:
            raise OSError(errno.ENOTSUP, "Files here cannot be made private") from None
    else:
        path.chmod(0o700 if path.is_dir() else 0o600)
