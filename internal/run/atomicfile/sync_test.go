package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAnEarlySyncThatFailsStopsTheCommit(t *testing.T) {
	for _, more := range []int{0, syncBytes} {
		name := filepath.Join(t.TempDir(), "out")
		f, err := Create(name)
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		if _, err := f.Write(make([]byte, syncBytes)); err != nil || f.syncer.running == nil {
			t.Fatalf("no sync was started, with error %v", err)
		}
		<-f.syncer.running
		f.syncer.running <- &os.PathError{Op: "sync", Err: syscall.EIO}
		_, _ = f.Write(make([]byte, more))
		if err := f.Commit(); !errors.Is(err, syscall.EIO) {
			t.Errorf("after %d more bytes the commit gave %v", more, err)
		}
		if _, err := os.Stat(name); err == nil {
			t.Errorf("after %d more bytes the file appeared", more)
		}
	}
}
