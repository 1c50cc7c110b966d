//go:build unix

package atomicfile

import (
	"os"
	"path/filepath"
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
	RemovePending()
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
