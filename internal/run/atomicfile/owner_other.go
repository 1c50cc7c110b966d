//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

func inherit(file *os.File, _ string, older fs.FileInfo) { _ = file.Chmod(older.Mode().Perm()) }

func mayReplace(string, fs.FileInfo) bool { return true }
