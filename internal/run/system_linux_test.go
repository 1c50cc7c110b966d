package run

import (
	"os"
	"path/filepath"
	"testing"
)

func TestCgroupLimit(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"memory.max": "max\n", "jobs/memory.max": "700\n", "jobs/mine/memory.max": "900\n", "memory/old/memory.limit_in_bytes": "300\n",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for groups, want := range map[string]int64{"": 1000, "0::/\n": 1000, "0::/jobs/mine\n": 700, "5:cpu:/jobs\n4:memory:/old\n": 300} {
		if got := cgroupLimit(root, groups, 1000); got != want {
			t.Errorf("%q gives %d, want %d", groups, got, want)
		}
	}
}
