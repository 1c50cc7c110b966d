//go:build unix

package scratch

import (
	"os"

	"golang.org/x/sys/unix"
)

func mapFile(file *os.File, offset int64, size int) ([]byte, error) {
	return unix.Mmap(int(file.Fd()), offset, size, unix.PROT_READ, unix.MAP_SHARED|populate)
}

// unmap cannot fail for a mapping that mapFile made.
func unmap(part []byte) { _ = unix.Munmap(part) }
