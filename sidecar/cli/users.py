"""Under sudo, a command works as the user who owns the shop's folder.

So it leaves no file that the service cannot open, and nothing in that folder can steer what root writes.
"""

import contextlib
import os
import pwd
from collections.abc import Iterator
from pathlib import Path

import click

_ROOT = 0
_PROGRAM_FILES = (os.__file__, __file__)


class CannotSwitch(click.ClickException):
    exit_code = 2


@contextlib.contextmanager
def as_owner_of(folder: Path) -> Iterator[None]:
    """It changes nothing for anyone but root."""
    if os.geteuid() != _ROOT or not folder.is_dir() or (found := folder.stat()).st_uid == _ROOT:
        yield
        return
    with contextlib.ExitStack() as back:
        back.callback(os.setgroups, os.getgroups())
        back.callback(os.setresgid, *os.getresgid())
        back.callback(os.setresuid, *os.getresuid())
        back.callback(os.environ.__setitem__, "HOME", os.path.expanduser("~"))
        try:
            user = pwd.getpwuid(found.st_uid)
            group, groups, home = user.pw_gid, os.getgrouplist(user.pw_name, user.pw_gid), user.pw_dir
        except KeyError:  # as with a volume of a container
            group, groups, home = found.st_gid, [], str(folder)
        os.environ["HOME"] = home
        os.setgroups(groups)
        os.setresgid(group, group, group)
        # Root stays the saved user, for `as_caller`. A program that is started from here does not inherit that.
        os.setresuid(found.st_uid, found.st_uid, _ROOT)
        if closed := [file for file in _PROGRAM_FILES if not os.access(file, os.R_OK)]:
            raise CannotSwitch(
                f"This runs as the user who owns {folder}, and that user cannot read {closed[0]}. "
                "Use the same `woo-sidecar` as the service does."
            )
        yield


@contextlib.contextmanager
def as_caller() -> Iterator[None]:
    """For a file that the person named, which may be where only they can write."""
    _, effective, saved = os.getresuid()
    group = os.getegid()
    if saved != _ROOT or effective == _ROOT:
        yield
        return
    os.seteuid(_ROOT)
    os.setegid(_ROOT)
    try:
        yield
    finally:
        os.setegid(group)
        os.seteuid(effective)
