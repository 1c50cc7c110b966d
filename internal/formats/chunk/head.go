package chunk

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// SampleBytes is the least that a [Head] reads, if the input has so much.
const SampleBytes = 256 << 10

// Head is the start of an input, from which a reader learns how to parse it all.
// How far it runs depends on the text alone: what does not fit in memory is refused.
type Head struct {
	Input source.Input
	Text  []byte
	Whole bool // whether Text runs to the end of the input
	Line  int  // of the start of Text, from 1

	// Enough reports whether so many bytes, with so many line ends, will do.
	Enough func(bytes, lines int) bool
	// Need bounds the memory that the reader takes beside a head of some extent.
	Need  func(Extent) float64
	Marks string // the bytes that an Extent counts
}

// Extent describes a head.
type Extent struct {
	Size, Lines, Longest int
	Marks, MostMarks     int // in all, and in one line
}

// Fill grows the head until it is enough.
func (h *Head) Fill(ctx context.Context) error {
	for !h.Whole && !h.Enough(len(h.Text), CountLineEnds(h.Text)) {
		if err := h.Grow(ctx); err != nil {
			return err
		}
	}
	return nil
}

func doubled(size int) int { return min(max(SampleBytes, 2*size), source.MaxLine) }

// Grow doubles the head.
func (h *Head) Grow(ctx context.Context) (err error) {
	if len(h.Text) >= source.MaxLine {
		return h.Input.LineError(h.Line+CountLineEnds(h.Text), ErrTooLong)
	}
	size := doubled(len(h.Text))
	// One byte more than there is shows the end.
	if ahead, err := h.Input.Reader.Peek(h.Input.Reader.Size()); errors.Is(err, io.EOF) {
		size = min(size, len(h.Text)+len(ahead)+1)
	} else if err != nil {
		return h.Input.Errorf("%w", err)
	} else if h.Input.At != nil && h.Input.Size >= int64(len(h.Text)) {
		size = int(min(int64(size), h.Input.Size+1))
	}
	if err := cmp.Or(ctx.Err(), h.Check(ctx, float64(size))); err != nil {
		return err
	}
	if h.Text, h.Whole, err = fill(h.Input.Reader, append(make([]byte, 0, size), h.Text...)); err != nil {
		return h.Input.Errorf("%w", err)
	}
	return nil
}

// Check refuses to go on unless so many bytes fit beside the head. A refusal reads
// on, keeping nothing, so that its figure is enough for all that the reader does.
func (h *Head) Check(ctx context.Context, bytes float64) error {
	task := "reading " + h.Input.Name
	bytes += float64(cap(h.Text))
	refusal := run.Check(ctx, task, bytes)
	if refusal == nil {
		return nil
	}
	e, err := h.measure(ctx)
	if err != nil {
		return err
	}
	refusal = cmp.Or(run.Check(ctx, task, max(bytes, 2*float64(e.Size)+h.Need(e))), refusal)
	return run.Sized(refusal, matrix.Schema{Rows: e.Lines, Cols: 1 + e.Marks/max(e.Lines, 1)}, e.Marks+e.Lines)
}

// measure returns the extent that Fill would reach.
func (h *Head) measure(ctx context.Context) (e Extent, err error) {
	var isMark [256]int
	for _, c := range []byte(h.Marks) {
		isMark[c] = 1
	}
	length, marks, ended := 0, 0, h.Whole
	count := func(text []byte) {
		e.Size, e.Lines = e.Size+len(text), e.Lines+CountLineEnds(text)
		for _, c := range text {
			if length, marks = length+1, marks+isMark[c]; c == '\n' || c == '\r' {
				e.Longest, e.Marks, e.MostMarks = max(e.Longest, length), e.Marks+marks, max(e.MostMarks, marks)
				length, marks = 0, 0
			}
		}
	}
	count(h.Text)
	for piece := make([]byte, 0, SampleBytes); !ended && !h.Enough(e.Size, e.Lines); {
		if e.Size >= source.MaxLine {
			return e, h.Input.LineError(h.Line+e.Lines, ErrTooLong)
		}
		for size := doubled(e.Size); !ended && e.Size < size; count(piece) {
			if piece, ended, err = fill(h.Input.Reader, piece[:0]); cmp.Or(err, ctx.Err()) != nil {
				return e, h.Input.Errorf("%w", cmp.Or(err, ctx.Err()))
			}
		}
	}
	count([]byte{'\n'})
	return e, nil
}

// From returns the input from an index in the head on. The head itself starts at
// offset in the input. If the input cannot be read again, the head is drawn.
func (h *Head) From(ctx context.Context, offset int64, at int) (io.Reader, error) {
	if offset += int64(at); h.Input.At != nil {
		return io.NewSectionReader(h.Input.At, offset, h.Input.Size-offset), nil
	}
	text := bytes.NewReader(h.Text[at:])
	err := run.Take(ctx, "reading "+h.Input.Name, float64(cap(h.Text)))
	if h.Whole {
		return io.NewSectionReader(text, 0, text.Size()), err
	}
	return io.MultiReader(text, h.Input.Reader), err
}

// ReadLine returns the next line of a header without its end, which may be LF, CRLF or CR.
func ReadLine(ctx context.Context, in source.Input) (line []byte, err error) {
	for {
		c, err := in.Reader.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && len(line) > 0, c == '\n':
			return line, nil
		case err != nil:
			return nil, err
		case c == '\r':
			if next, _ := in.Reader.Peek(1); string(next) != "\n" {
				return line, nil
			}
		case len(line) == source.MaxLine:
			return nil, ErrTooLong
		default:
			if line = append(line, c); len(line)%Size == 0 {
				if err := run.Check(ctx, "reading "+in.Name, 3*float64(len(line))); err != nil {
					return nil, err
				}
			}
		}
	}
}
