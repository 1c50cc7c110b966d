package source

import "errors"

// Slice asks a reader for some of an input's rows, so that several machines can
// read one file. The roles of the columns still follow from the file's start.
type Slice struct {
	// From and To are fractions of the input. Slices that adjoin have each row once.
	From, To float64
	// Heeded is set by a reader that can cut its input. Any other gives every row.
	Heeded bool
}

// Of returns the slice's part of so many rows or bytes.
func (s *Slice) Of(n int64) (from, to int64) {
	return int64(s.From * float64(n)), int64(s.To * float64(n))
}

// HasRun reports whether the slice has the middle of a run of rows, among so many
// in all. Without a slice, every run is read.
func (s *Slice) HasRun(first, rows, all int64) bool {
	if s == nil || !s.Heeded {
		return true
	}
	from, to := s.Of(all)
	return from <= first+rows/2 && first+rows/2 < to
}

// ErrCutInQuotes says that a text must be read whole.
var ErrCutInQuotes = errors.New("it was cut at a line end that lies inside quotes")
