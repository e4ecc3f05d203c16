"""Judges Python 3 by compile() on the bytes. The protocol is described in judge.go."""

import sys
import sysconfig


def complaint(text: bytes) -> str:
    try:
        compile(text, "text", "exec", dont_inherit=True)
    except (
        SyntaxError,
        ValueError,
        OverflowError,
        RecursionError,
        MemoryError,
        SystemError,
    ) as error:
        return ascii(f"{type(error).__name__}: {error}")[1:-1]
    return ""


print(sysconfig.get_path("stdlib"), flush=True)
while length := sys.stdin.buffer.readline():
    print(complaint(sys.stdin.buffer.read(int(length))), flush=True)
