//go:build unix && !linux

package atomicfile

import "os"

func copyACL(*os.File, string) {}
