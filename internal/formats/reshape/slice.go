package reshape

import (
	"context"
	"io"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// Slice returns a slice of a reader's rows if it has an index and no labels, and
// otherwise the reader.
func Slice(r source.Reader, slice *source.Slice) source.Reader {
	index, schema := r.Abilities().Index, r.Schema()
	if index == nil || schema.LabelNames != nil {
		return r
	}
	slice.Heeded = true
	from, to := slice.Of(int64(index.Len()))
	return &sliced{Reader: r, index: index, from: int(from), next: int(from), to: int(to)}
}

type sliced struct {
	source.Reader
	index          matrix.Index
	from, next, to int
	buffer         []byte
}

func (s *sliced) Abilities() matrix.Abilities { return matrix.Abilities{} }

func (s *sliced) Locate(row, column int) string { return s.Reader.Locate(s.from+row, column) }

func (s *sliced) Next(ctx context.Context) (matrix.Block, error) {
	if err := ctx.Err(); err != nil {
		return matrix.Block{}, err
	} else if s.next == s.to {
		return matrix.Block{}, io.EOF
	}
	from := s.next
	s.next = min(s.to, from+source.BlockRows(8*s.Schema().Cols))
	return s.index.ReadRows(from, s.next, &s.buffer)
}
