//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// inherit gives a new file the owner, group and permissions of the one at path,
// as far as the user and the file system may.
func inherit(file *os.File, path string, older fs.FileInfo) {
	mode, owner := older.Mode().Perm(), older.Sys().(*syscall.Stat_t)
	copyACL(file, path)
	if file.Chown(int(owner.Uid), int(owner.Gid)) != nil && file.Chown(-1, int(owner.Gid)) != nil {
		mode &= 0o707 | mode<<3 // the user's own group must not gain the rights of the older one
	}
	_ = file.Chmod(mode)
}

// mayReplace knows the rule of a sticky folder, such as /tmp.
func mayReplace(path string, older fs.FileInfo) bool {
	folder, user := stat(folderOf(path)+"."), os.Geteuid()
	owns := func(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == user }
	return folder == nil || folder.Mode()&fs.ModeSticky == 0 || user == 0 || owns(older) || owns(folder)
}
