# SPDX-License-Identifier: GPL-2.0
"""Copies a pickle, with the path of the private copy in place of the user's tree. Loads no object."""
import os
import pickletools
import re
import struct
import sys

source, result, tree, *roots = sys.argv[1:]
with open(source, "rb") as file:
    old = file.read()
root = re.compile("(?:%s)(?![\\w.+~-])" % "|".join(map(re.escape, roots)))
steps = list(pickletools.genops(old))
ends = [start for _, _, start in steps[1:]] + [len(old)]
with open(result, "wb") as file:
    for (code, value, start), end in zip(steps, ends):
        if "BINUNICODE" in code.name:
            text = os.fsencode(root.sub(lambda _: tree, value))
            file.write(b"X" + struct.pack("<I", len(text)) + text)
        elif code.name != "FRAME":  # A frame is optional, and its length would now be wrong.
            file.write(old[start:end])
