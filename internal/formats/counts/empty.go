package counts

import (
	"context"
	"fmt"
	"math/bits"
	"sort"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// subset is some of a file's rows, at two bits for each.
type subset struct {
	words  []uint64
	before []int // the members below each word, and then all of them
}

func (s *subset) has(row int) bool { return s.words[row/64]>>(row%64)&1 != 0 }

func (s *subset) add(row int) { s.words[row/64] |= 1 << (row % 64) }

func (s *subset) count() {
	s.before = make([]int, len(s.words)+1)
	for w, word := range s.words {
		s.before[w+1] = s.before[w] + bits.OnesCount64(word)
	}
}

func (s *subset) Len() int { return s.before[len(s.words)] }

// row returns the ith member.
func (s *subset) row(i int) int {
	w := sort.SearchInts(s.before, i+1) - 1
	word := s.words[w]
	for range i - s.before[w] {
		word &= word - 1
	}
	return 64*w + bits.TrailingZeros64(word)
}

// withoutEmpty returns r without the rows that have no count in any kept column.
func (f *File) withoutEmpty(ctx context.Context, r source.Reader, kept []int, threads int) (source.Reader, error) {
	rows := f.Index.Len()
	if err := run.Take(ctx, "reading "+f.Name, float64(rows)/4); err != nil {
		return nil, err
	}
	filled, err := f.findFilled(ctx, kept, threads)
	switch {
	case err != nil:
		return nil, err
	case filled.Len() == rows:
		return r, nil
	case filled.Len() == 0:
		return nil, fmt.Errorf("%s: none of its %s has a count", f.Name, run.Counted(rows, "barcode"))
	}
	cells, schema := &filledRows{filled, f.Rows}, f.Schema
	schema.Rows = filled.Len()
	r = located{source.Indexed(f.Name, schema, source.Rows{Index: cells, Labels: cells.labels, Slow: f.Slow}), filled}
	r.Add(matrix.Decision.Remark("empty-barcodes", "%s: left out %s of its %s barcodes, which have no count", f.Name, run.Grouped(rows-filled.Len()), run.Grouped(rows)))
	return r, nil
}

func (f *File) findFilled(ctx context.Context, kept []int, threads int) (*subset, error) {
	rows := f.Index.Len()
	filled := &subset{words: make([]uint64, (rows+63)/64)}
	// Each task has whole words to itself. Cells may lie together among the empty droplets.
	step, scan := 256, f.scanner(kept, filled)
	if f.Offsets != nil && len(kept) == f.Schema.Cols {
		step, scan = 1<<16, func(from, to int, _ *[]byte) error {
			offsets, err := f.Offsets(from, to)
			for i := 1; i < len(offsets); i++ {
				if offsets[i] > offsets[i-1] {
					filled.add(from + i - 1)
				}
			}
			return err
		}
	}
	buffers := make([][]byte, run.Workers(ctx, threads, 4*source.BlockBytes))
	err := par.Try(ctx, len(buffers), par.Pieces(rows, step), func(worker, task int) error {
		return scan(task*step, min((task+1)*step, rows), &buffers[worker])
	})
	filled.count()
	return filled, err
}

// scanner returns a function that reads rows, and notes those with a count.
func (f *File) scanner(kept []int, filled *subset) func(from, to int, buffer *[]byte) error {
	counted := make([]bool, f.Schema.Cols)
	for _, j := range kept {
		counted[j] = true
	}
	return func(from, to int, buffer *[]byte) error {
		b, err := f.Index.ReadRows(from, to, buffer)
		if err != nil {
			return err
		}
		var indices []int32
		var values []float64
		for i := range b.Len() {
			indices, values = dataset.StoredRow(values, b.Values, i)
			for j, v := range values {
				if indices != nil {
					j = int(indices[j])
				}
				if v != 0 && counted[j] {
					filled.add(from + i)
					break
				}
			}
		}
		return nil
	}
}

// filledRows reads a subset of a file's rows.
type filledRows struct {
	*subset
	all source.Rows
}

func (c *filledRows) ReadRows(from, to int, buffer *[]byte) (matrix.Block, error) {
	first := c.row(from)
	b, err := c.all.Index.ReadRows(first, c.row(to-1)+1, buffer)
	if err != nil || b.Len() == to-from {
		return b, err
	}
	keep := func(i int) bool { return c.has(first + i) }
	var closed matrix.Matrix
	switch m := b.Values.(type) {
	case *matrix.CSR[float32]:
		closed = closeUp(m, to-from, keep)
	case *matrix.CSR[float64]:
		closed = closeUp(m, to-from, keep)
	}
	if closed == nil {
		return dataset.Select(b, keep), nil
	}
	return matrix.Block{Values: closed}, nil
}

// closeUp returns so many rows of m without copying their entries, or nil if
// one of the others has some.
func closeUp[T matrix.Float](m *matrix.CSR[T], rows int, keep func(i int) bool) matrix.Matrix {
	offsets := append(make([]int, 0, rows+1), m.Offsets[0])
	for i := range m.Rows {
		if keep(i) {
			offsets = append(offsets, m.Offsets[i+1])
		} else if m.Offsets[i+1] > m.Offsets[i] {
			return nil
		}
	}
	return &matrix.CSR[T]{Rows: rows, Cols: m.Cols, Offsets: offsets, Indices: m.Indices, Values: m.Values}
}

func (c *filledRows) labels(from, to int) (kept [][]string, err error) {
	const mostAtOnce = 1 << 14
	for next, end := from, c.row(to-1)+1; next < to; next = from + len(kept[0]) {
		first := c.row(next)
		all, err := c.all.Labels(first, min(first+mostAtOnce, end))
		if err != nil {
			return nil, err
		}
		for len(kept) < len(all) {
			kept = append(kept, make([]string, 0, to-from))
		}
		for column, texts := range all {
			for i, text := range texts {
				if c.has(first + i) {
					kept[column] = append(kept[column], text)
				}
			}
		}
	}
	return kept, nil
}

// located names the rows of a subset by their places in the file.
type located struct {
	source.Reader
	rows *subset
}

func (l located) Locate(row, column int) string {
	return l.Reader.Locate(l.rows.row(max(0, min(row, l.rows.Len()-1))), column)
}
