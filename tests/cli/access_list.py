"""access_list.py grant|show PATH...: what setfacl and getfattr would do."""

import os
import struct
import sys

OWNER, USER, GROUP, MASK, OTHERS = 0x01, 0x02, 0x04, 0x10, 0x20
ENTRIES = [(OWNER, 6, -1), (USER, 6, 1234), (GROUP, 0, -1), (MASK, 6, -1), (OTHERS, 0, -1)]
LIST = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in ENTRIES)

for path in sys.argv[2:]:
    if sys.argv[1] == "grant":
        kind = "default" if os.path.isdir(path) else "access"
        os.setxattr(path, f"system.posix_acl_{kind}", LIST)
        os.setxattr(path, "user.origin", b"test")
    else:
        names = sorted(os.listxattr(path))
        print(oct(os.stat(path).st_mode), [(name, os.getxattr(path, name)) for name in names])
