"""Judges Python 2 by compiling a file. The protocol is described in judge.go.

Python 2 reads a file more strictly than a string: compile() takes non-ASCII text that declares no
encoding, which running or importing the file refuses. Only the C interface compiles a file without
running it. The text must pass compile() as well, as it does when a package is installed.
"""

import ctypes
import sys
import sysconfig

FILE_INPUT = 257
NAME = "text.py"

api = ctypes.pythonapi
pointer = ctypes.c_void_p
api.PyArena_New.restype = pointer
api.PyFile_AsFile.restype = pointer
api.PyParser_ASTFromFile.restype = pointer

answer = sysconfig.get_path("stdlib")
while True:
    sys.stdout.write(answer + "\n")
    sys.stdout.flush()
    length = sys.stdin.readline()
    if not length:
        break
    text = sys.stdin.read(int(length))
    with open(NAME, "w") as file:
        file.write(text)
    answer = ""
    arena = pointer(api.PyArena_New())
    try:
        compile(text, NAME, "exec", 0, True)
        with open(NAME) as file:
            stream = pointer(api.PyFile_AsFile(ctypes.py_object(file)))
            api.PyParser_ASTFromFile(
                stream, NAME, FILE_INPUT, None, None, None, None, arena
            )
    except (
        SyntaxError,
        ValueError,
        TypeError,
        OverflowError,
        RuntimeError,
        MemoryError,
        SystemError,
    ) as error:
        answer = type(error).__name__ + ": " + repr(str(error))[1:-1]
    api.PyArena_Free(arena)
