"""Start a process so that it, and all that it starts, ends when we say or when we are killed."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from ctypes import c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

Child = subprocess.Popen[bytes]

# The guard reads a pipe to which nothing is written, so it wakes only when we have gone.
_GUARD = ("/bin/sh", "-c", "trap '' HUP TTIN TTOU; read line; kill -s KILL 0")

_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000
_ACCESS = 0x1 | 0x100 | 0x800  # PROCESS_TERMINATE, PROCESS_SET_QUOTA and PROCESS_SUSPEND_RESUME


def family(arguments: Sequence[str], **streams: Any) -> AbstractContextManager[Child]:
    return (_in_job if sys.platform == "win32" else _in_group)(arguments, **streams)


@contextmanager
def _in_group(arguments: Sequence[str], **streams: Any) -> Iterator[Child]:
    """The guard comes first and leads the process group, so that the child is never unguarded."""
    null = subprocess.DEVNULL
    with (
        subprocess.Popen(_GUARD, stdin=subprocess.PIPE, stdout=null, stderr=null, process_group=0) as guard,
        subprocess.Popen(arguments, process_group=guard.pid, **streams) as child,
    ):
        try:
            yield child
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(guard.pid, signal.SIGKILL)
            child.kill()  # in case it has left the group


class _BasicLimits(ctypes.Structure):
    """JOBOBJECT_BASIC_LIMIT_INFORMATION."""

    _fields_ = (
        ("user_times", c_int64 * 2),
        ("flags", c_uint32),
        ("working_set_sizes", c_size_t * 2),
        ("active_processes", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
    )


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (("basic", _BasicLimits), ("io_counters", c_uint64 * 6), ("memory", c_size_t * 4))


@contextmanager
def _in_job(arguments: Sequence[str], **streams: Any) -> Iterator[Child]:
    """Windows ends all the processes of a job when its last handle is closed, as it is when we die.

    The child is suspended until it has joined, so that nothing it starts is left outside.
    """
    windows: Any = ctypes  # these names exist only there
    kernel = windows.WinDLL("kernel32", use_last_error=True)
    kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = c_void_p

    def checked(result: int | None) -> int:
        if not result:
            raise windows.WinError(windows.get_last_error())
        return result

    limits = _Limits(_BasicLimits(flags=_KILL_ON_JOB_CLOSE))
    with ExitStack() as stack:
        job = c_void_p(checked(kernel.CreateJobObjectW(None, None)))
        stack.callback(kernel.CloseHandle, job)
        checked(
            kernel.SetInformationJobObject(
                job, _EXTENDED_LIMIT_INFORMATION, ctypes.pointer(limits), ctypes.sizeof(limits)
            )
        )
        child = stack.enter_context(subprocess.Popen(arguments, creationflags=_CREATE_SUSPENDED, **streams))
        stack.callback(child.kill)
        handle = c_void_p(checked(kernel.OpenProcess(_ACCESS, False, child.pid)))
        stack.callback(kernel.CloseHandle, handle)
        checked(kernel.AssignProcessToJobObject(job, handle))
        # Popen closes the handle of the first thread, which ResumeThread would need.
        if windows.WinDLL("ntdll").NtResumeProcess(handle) < 0:
            raise OSError(f"Windows did not let {arguments[0]} start")
        yield child
