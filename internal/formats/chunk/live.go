package chunk

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/formats/source"
)

// LineAt returns the line of the head that starts at an index, with its end, or
// nothing after the last. Unlike Fill, it waits for no byte beyond that line.
func (h *Head) LineAt(ctx context.Context, at int) ([]byte, error) {
	const step = 64 << 10
	for searched := at; !h.Whole && AtLines(h.Text[searched:], false) == 0; {
		if searched = max(at, len(h.Text)-1); len(h.Text) >= source.MaxLine {
			return nil, h.Input.LineError(h.Line+CountLineEnds(h.Text), ErrTooLong)
		}
		if len(h.Text) == cap(h.Text) {
			if err := cmp.Or(ctx.Err(), h.Check(ctx, float64(2*len(h.Text)+step))); err != nil {
				return nil, err
			}
			h.Text = slices.Grow(h.Text, len(h.Text)+step)
		}
		n, err := h.Input.Reader.Read(h.Text[len(h.Text):cap(h.Text)])
		if h.Text, h.Whole = h.Text[:len(h.Text)+n], errors.Is(err, io.EOF); err != nil && !h.Whole {
			return nil, h.Input.Errorf("%w", err)
		}
	}
	_, rest := Line(h.Text[at:])
	return h.Text[at : len(h.Text)-len(rest)], nil
}

// readLive fills a slot with what a pipe has at the moment. It reports whether the
// reading was stopped, in which case the last line may be half there.
func (s *slot[T]) readLive(r io.Reader, start int) (stopped bool) {
	n, err := r.Read(s.buffer[start:cap(s.buffer)])
	s.buffer, stopped = s.buffer[:start+n], errors.Is(err, source.ErrStopped)
	if s.last, s.err = stopped || errors.Is(err, io.EOF), err; s.last {
		s.err = nil
	}
	return stopped
}

// Problems says, for each row of a chunk of a live stream, why it could not be read.
type Problems []string

// Set notes the problem of a row. Those before it that have none get "".
func (p *Problems) Set(row int, problem string) { *p = append(p.Of(row), problem) }

// Of returns the problems of so many rows.
func (p Problems) Of(rows int) []string { return append(p, make([]string, rows-len(p))...) }

// Block returns them as a block has them, which is nil if no row has one.
func (p Problems) Block(rows int) []string {
	if len(p) == 0 {
		return nil
	}
	return p.Of(rows)
}
