package atomicfile

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestKeepsTheAccessList(t *testing.T) {
	// Version 2, then a tag, rights and an ID for each of: the owner, user 7, the group, the mask and others.
	const attribute, none = "system.posix_acl_access", "\xff\xff\xff\xff"
	const list = "\x02\x00\x00\x00" + "\x01\x00\x06\x00" + none + "\x02\x00\x04\x00\x07\x00\x00\x00" +
		"\x04\x00\x00\x00" + none + "\x10\x00\x04\x00" + none + "\x20\x00\x00\x00" + none
	name := filepath.Join(t.TempDir(), "shared")
	must(t, os.WriteFile(name, nil, 0o600))
	if err := unix.Setxattr(name, attribute, []byte(list), 0); err != nil {
		t.Skip(err)
	}
	must(t, start(t, name).Commit())
	got := make([]byte, len(list))
	if _, err := unix.Getxattr(name, attribute, got); err != nil || string(got) != list {
		t.Errorf("got %q, %v", got, err)
	}
}
