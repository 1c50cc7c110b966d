// Package scratch holds bytes for a while: in temporary files, in mappings of
// files, and in buffers that are seen as slices of numbers.
package scratch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// spillAt is the size from which a store is a file.
const spillAt = 1 << 20

// Store takes bytes and then serves them in any order. It keeps a few in
// memory and more in a temporary file. The zero value is empty.
type Store struct {
	buffer []byte // what follows the bytes in the file
	size   int64
	file   *os.File
	named  bool // whether the file has still to be removed
	maps   Mapper
}

// Write appends p.
func (s *Store) Write(p []byte) (int, error) {
	s.size += int64(len(p))
	if len(s.buffer)+len(p) <= spillAt {
		s.buffer = append(s.buffer, p...)
		return len(p), nil
	}
	if err := s.spill(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (s *Store) spill(more []byte) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "eckart-*.tmp"); err != nil {
			return storeError(err)
		}
		// Without a name the file goes with the process, however that ends.
		// Windows does not remove an open file.
		s.named = os.Remove(s.file.Name()) != nil
	}
	for _, p := range [][]byte{s.buffer, more} {
		if _, err := s.file.Write(p); err != nil {
			return storeError(err)
		}
	}
	s.buffer = s.buffer[:0]
	return nil
}

func storeError(err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write a temporary file in %s: %w; set TMPDIR to a folder with room", os.TempDir(), err)
}

// Size returns the number of bytes written.
func (s *Store) Size() int64 { return s.size }

// Finish ends the writing. The bytes can then be read, until Close.
func (s *Store) Finish() (err error) {
	if s.file != nil {
		err = s.spill(nil)
		s.buffer = nil
	}
	return err
}

// Held returns the bytes that the store keeps in memory.
func (s *Store) Held() int { return cap(s.buffer) }

// Spill moves a finished store to a file, if it is not there. If that fails, it stays as it was.
func (s *Store) Spill() error {
	if s.file != nil {
		return nil
	}
	var moved Store
	if err := moved.spill(s.buffer); err != nil {
		return errors.Join(err, moved.Close())
	}
	s.buffer, s.file, s.named = nil, moved.file, moved.named
	return nil
}

// ReadAt reads a finished store.
func (s *Store) ReadAt(p []byte, offset int64) (int, error) {
	if s.file != nil {
		return s.file.ReadAt(p, offset)
	}
	return bytes.NewReader(s.buffer).ReadAt(p, offset)
}

// Map returns bytes of a finished store without copying them, or nil if it cannot.
func (s *Store) Map(offset, size int64) []byte {
	if s.file == nil {
		return nil
	}
	return s.maps.Map(s.file, offset, size)
}

// Reader returns the bytes of a finished store from the start.
func (s *Store) Reader() *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(s, 0, s.size), 64<<10)
}

// WriteTo ends the writing and copies the bytes to w.
func (s *Store) WriteTo(w io.Writer) (int64, error) {
	if err := s.Finish(); err != nil {
		return 0, err
	}
	return s.Reader().WriteTo(w)
}

// Close discards the bytes.
func (s *Store) Close() error {
	s.maps.Close()
	file := s.file
	if s.buffer, s.file = nil, nil; file == nil {
		return nil
	}
	err := file.Close()
	if s.named {
		err = errors.Join(err, os.Remove(file.Name()))
	}
	return err
}
