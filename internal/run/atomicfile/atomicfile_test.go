//go:build unix

package atomicfile

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, name string) *File {
	t.Helper()
	f, err := Create(name)
	must(t, err)
	_, err = f.Write([]byte("newer"))
	must(t, err)
	return f
}

func TestReplacesOnlyAtCommit(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	must(t, os.WriteFile(target, []byte("older"), 0o600))
	must(t, os.Chmod(target, 0o662))
	must(t, os.Symlink("target", link))
	check := func(want string, files int) {
		t.Helper()
		content, err := os.ReadFile(target)
		must(t, err)
		info, err := os.Stat(target)
		must(t, err)
		if entries, _ := os.ReadDir(dir); string(content) != want || len(entries) != files || info.Mode() != 0o662 {
			t.Fatalf("got %q with mode %v among %v", content, info.Mode(), entries)
		}
	}
	f := start(t, link)
	must(t, f.Close())
	if f.Commit() == nil {
		t.Error("a discarded file was committed")
	}
	check("older", 2)

	f = start(t, link)
	RemovePending(func() {})
	check("older", 2)
	if f.Commit() == nil {
		t.Error("a removed file was committed")
	}

	f = start(t, link)
	must(t, f.Flush())
	check("older", 3)
	must(t, f.Commit())
	must(t, f.Close())
	check("newer", 2)
}

func TestDeviceStaysADevice(t *testing.T) {
	if !IsDevice(os.DevNull) || !IsDevice("/dev/fd/1") || Check(t.TempDir()) == nil {
		t.Fatal("devices and folders are not told from files")
	}
	must(t, start(t, os.DevNull).Commit())
}

func TestKeepsTheOwner(t *testing.T) {
	name := filepath.Join(t.TempDir(), "theirs")
	must(t, os.WriteFile(name, nil, 0o640))
	if err := os.Chown(name, 1234, 5678); err != nil {
		t.Skip(err)
	}
	must(t, start(t, name).Commit())
	info := stat(name)
	if owner := info.Sys().(*syscall.Stat_t); owner.Uid != 1234 || owner.Gid != 5678 || info.Mode() != 0o640 || info.Size() == 0 {
		t.Errorf("got %d:%d, %v and %d bytes", owner.Uid, owner.Gid, info.Mode(), info.Size())
	}
}

func TestCommitAllOrNone(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	must(t, os.WriteFile("a", []byte("older"), 0o600))
	commit := func(spoil func(last *File)) error {
		var all []Staged
		var last *File
		for _, name := range []string{"a", "b", "c"} {
			last = start(t, name)
			defer last.Close()
			all = append(all, Staged{name, last.Commit})
		}
		spoil(last)
		return CommitAll(all)
	}
	check := func(want string, files int) {
		t.Helper()
		content, _ := os.ReadFile("a")
		if entries, _ := os.ReadDir(dir); string(content) != want || len(entries) != files {
			t.Errorf("got %q among %v", content, entries)
		}
	}
	if commit(func(last *File) { must(t, os.Remove(last.temporary)) }) == nil {
		t.Error("the last rename did not fail")
	}
	check("older", 1)
	must(t, commit(func(*File) {}))
	check("newer", 3)
}

func TestFolderAppearsWithItsFiles(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "new")
	fill := func() *Folder {
		folder, err := CreateFolder(name)
		must(t, err)
		must(t, start(t, filepath.Join(folder.Path(), "file")).Commit())
		return folder
	}
	must(t, fill().Close())
	fill()
	RemovePending(func() {})
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("%v stayed", entries)
	}
	folder := fill()
	must(t, folder.Commit())
	if must(t, folder.Close()); stat(filepath.Join(name, "file")) == nil {
		t.Error("the file is not in its place")
	}
}
