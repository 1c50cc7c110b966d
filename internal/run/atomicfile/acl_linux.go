package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// copyACL gives a file the access control list of the one at path, or none. With
// a list, the group's bits of a mode are only a mask, and alone would grant more.
func copyACL(file *os.File, path string) {
	const attribute = "system.posix_acl_access"
	list := make([]byte, 1<<16) // the most that an attribute can hold
	if n, err := unix.Getxattr(path, attribute, list); err == nil {
		_ = unix.Fsetxattr(int(file.Fd()), attribute, list[:n], 0)
	} else {
		_ = unix.Fremovexattr(int(file.Fd()), attribute) // the folder's default
	}
}
