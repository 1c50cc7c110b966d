package atomicfile

import (
	"cmp"
	"errors"
	"os"
	"syscall"
)

// syncBytes is the least that is worth a sync before the end of a file.
const syncBytes = 8 << 20

// syncer sends a file to the disk while it is still being written, so that the
// last sync has little to wait for. It takes real syncs to do that: merely
// starting the write-back leaves the data in the device's cache.
type syncer struct {
	unsent  int
	running chan error // nil unless a sync has been started and not yet heard from
}

// wrote notes so many more bytes, and starts a sync unless one is running. It
// returns the error of an earlier one, since the system reports that only once.
func (s *syncer) wrote(file *os.File, bytes int) error {
	if s.unsent += bytes; s.unsent < syncBytes || s.running != nil && len(s.running) == 0 {
		return nil
	}
	err, done := s.wait(), make(chan error, 1)
	s.unsent, s.running = 0, done
	go func() { done <- syncFile(file) }()
	return err
}

// finish returns once all of the file is on the disk.
func (s *syncer) finish(file *os.File) error { return cmp.Or(s.wait(), syncFile(file)) }

func (s *syncer) wait() (err error) {
	if s.running != nil {
		err, s.running = <-s.running, nil
	}
	return err
}

func syncFile(file *os.File) error {
	// Some file systems cannot sync, which they say in one of two ways.
	err := file.Sync()
	if errors.Is(err, os.ErrClosed) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}
