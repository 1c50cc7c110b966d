package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// folderOf returns all of a path but its last element. It is not [filepath.Dir],
// which would resolve ".." without following links.
func folderOf(path string) string {
	dir, _ := filepath.Split(path)
	return dir
}

// follow returns where a chain of links ends, whether or not a file is there.
// It stops at the name of an open descriptor.
func follow(path string) string {
	for range 255 {
		link, err := os.Readlink(path)
		if err != nil || isDescriptor(path) {
			break
		}
		if !filepath.IsAbs(link) {
			link = folderOf(path) + link
		}
		path = link
	}
	return path
}

func isDescriptor(path string) bool {
	dir, _ := filepath.EvalSymlinks(folderOf(path) + ".")
	return dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/") && strings.HasSuffix(dir, "/fd")
}

// Place is what a name stands for, whatever links lead there.
type Place struct {
	Path string      // with the links in its last element followed
	File fs.FileInfo // nil if there is none yet
}

// Find returns the place of a name.
func Find(name string) Place {
	file, _ := os.Stat(name)
	return Place{follow(name), file}
}

// Descriptor returns the number of the open descriptor that the name stood for,
// as "1" for /dev/stdout, or "".
func (p Place) Descriptor() string {
	if !isDescriptor(p.Path) {
		return ""
	}
	return filepath.Base(p.Path)
}

// Collides reports whether writing to one place would harm what the other holds
// or is to hold. Terminals, sockets and /dev/null hold nothing.
func (p Place) Collides(q Place) bool {
	if p.File != nil || q.File != nil {
		return os.SameFile(p.File, q.File) && p.File.Mode()&(fs.ModeCharDevice|fs.ModeSocket) == 0
	}
	a, b := filepath.Base(p.Path), filepath.Base(q.Path)
	ignoresCase := runtime.GOOS == "windows" || runtime.GOOS == "darwin"
	return (a == b || ignoresCase && strings.EqualFold(a, b)) && os.SameFile(stat(folderOf(p.Path)+"."), stat(folderOf(q.Path)+"."))
}

// Below returns the names that lead from a folder down to the place, or nil if
// it is not in that folder.
func (p Place) Below(folder string) []string {
	dir := folderOf(p.Path)
	if wd, err := os.Getwd(); err == nil && !filepath.IsAbs(dir) {
		dir = wd + string(filepath.Separator) + dir
	}
	dir, err := filepath.EvalSymlinks(dir)
	names, wanted := []string{filepath.Base(p.Path)}, stat(folder)
	for ; err == nil; dir, names = filepath.Dir(dir), append([]string{filepath.Base(dir)}, names...) {
		if os.SameFile(stat(dir), wanted) {
			return names
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return nil
}

// stat returns nil if there is no such file, and [os.SameFile] finds that equal to nothing.
func stat(name string) fs.FileInfo {
	info, _ := os.Stat(name)
	return info
}
