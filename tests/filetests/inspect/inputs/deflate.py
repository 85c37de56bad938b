"""Compresses a bundle as clang does where it has zlib and no zstd."""

import hashlib
import struct
import sys
import zlib

VERSION, ZLIB, HEADER_BYTES = 3, 0, 32

plain = sys.stdin.buffer.read()
packed = zlib.compress(plain)
header = struct.pack("<4sHHQQ", b"CCOB", VERSION, ZLIB, HEADER_BYTES + len(packed), len(plain))
sys.stdout.buffer.write(header + hashlib.md5(plain).digest()[:8] + packed)
