// Package genotype reads PLINK 1 file sets and VCF, with a row for each sample and a
// column for each variant. Both store a variant after another, so the calls stay in
// that order, at two bits each, and rows are made from them on demand.
package genotype

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// reader serves calls that are stored as in a .bed file, after its header.
type reader struct {
	run.Log
	name   string
	schema matrix.Schema
	labels [][]string
	calls  io.ReaderAt
	stored []int // where each column is among the calls

	next    int // row
	scratch []byte

	mutex     sync.Mutex
	slabQuads int
	slabs     [2]slab // the later one was used last
}

// slab holds all the calls of some quads, which are the four rows that share a byte.
type slab struct {
	first int    // quad
	bytes []byte // for each quad, one for each column
}

// A slab with so many quads and bytes is read in less time than its rows take to make.
const ampleQuads, ampleSlab = 128, 8 << 20

// bytesPerRowColumn is what a column takes while rows are made: a byte in each of
// the smallest slabs, and a value.
const bytesPerRowColumn = 2 + 8

// newReader applies the options to the variants and the labels of a file.
func newReader(ctx context.Context, name string, calls io.ReaderAt, v *variants, labelNames []string, labels [][]string, opts options.Read) (*reader, error) {
	switch {
	case opts.Transpose:
		return nil, fmt.Errorf("%s: its samples are read as the rows already; leave out Options.Transpose", name)
	case opts.Weights != "":
		return nil, fmt.Errorf("%s: it has no column of weights; leave out Options.Weights", name)
	case len(opts.NA) > 0:
		return nil, fmt.Errorf("%s: its format says which calls are missing; leave out Options.NA", name)
	}
	r := &reader{name: name, calls: calls, labels: labels, stored: columns.Count(len(v.all))}
	r.schema = matrix.Schema{Rows: len(labels[0]), Names: v.finish(name, &r.Log), Variants: v.all, LabelNames: labelNames}
	if opts.Selects() {
		if err := r.choose(opts); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	} else if id := opts.Expect.ID; id > 0 && id < len(opts.Expect.LabelNames) {
		r.schema.ID = max(0, slices.Index(labelNames, opts.Expect.LabelNames[id]))
	}
	r.schema.Cols = len(r.stored)
	r.slabQuads = max(1, min(int(run.Buffers(ctx))/len(r.slabs)/r.schema.Cols, max(ampleQuads, ampleSlab/r.schema.Cols)))
	return r, nil
}

// choose keeps the columns that the options name. Labels count as lying after the variants.
func (r *reader) choose(opts options.Read) error {
	s, names := &r.schema, slices.Concat(r.schema.Names, r.schema.LabelNames)
	opts.Expect = matrix.Contract{}
	roles, err := columns.Roles(opts, names, len(names))
	if err != nil {
		return err
	}
	cols := len(s.Names)
	if j := slices.Index(roles[:cols], columns.Label); j >= 0 {
		return fmt.Errorf("Options.ID: %s is a variant; the labels are %s", columns.Name(names, j), columns.List(s.LabelNames))
	}
	r.stored = slices.DeleteFunc(r.stored, func(j int) bool { return roles[j] != columns.Auto && roles[j] != columns.Variable })
	if len(r.stored) == 0 {
		return errors.New("the chosen columns leave no variant to analyse")
	}
	kept := slices.DeleteFunc(columns.Count(len(s.LabelNames)), func(c int) bool { return roles[cols+c] == columns.Excluded })
	s.ID = max(0, slices.Index(kept, columns.ID(opts, names, len(names))-cols))
	s.Names, s.Variants = columns.Pick(s.Names, r.stored), columns.Pick(s.Variants, r.stored)
	s.LabelNames, r.labels = columns.Pick(s.LabelNames, kept), columns.Pick(r.labels, kept)
	return nil
}

func (r *reader) Schema() matrix.Schema { return r.schema }

func (r *reader) Len() int { return r.schema.Rows }

func (r *reader) Abilities() matrix.Abilities {
	return matrix.Abilities{Rewind: func() error { r.next = 0; return nil }, Index: r, Labels: r.readLabels, Calls: r.readCalls}
}

func (r *reader) Locate(row, column int) string {
	place := fmt.Sprintf("%s, sample %d", r.name, row+1)
	if len(r.labels) > 0 && row >= 0 && row < r.Len() {
		place = fmt.Sprintf("%s, sample %q", r.name, r.labels[r.schema.ID][row])
	}
	if column < 0 {
		return place
	}
	return place + ", variant " + columns.Name(r.schema.Names, column)
}

func (r *reader) Close() error {
	r.slabs, r.scratch = [2]slab{}, nil
	return nil
}

func (r *reader) Next(ctx context.Context) (matrix.Block, error) {
	from, to := r.next, min(r.next+source.BlockRows(8*r.schema.Cols), r.Len())
	if err := ctx.Err(); err != nil || from == to {
		return matrix.Block{}, cmp.Or(err, io.EOF)
	}
	r.next = to
	return r.ReadRows(from, to, &r.scratch)
}

func (r *reader) readLabels(from, to int) (labels [][]string, _ error) {
	for _, column := range r.labels {
		labels = append(labels, column[from:to:to])
	}
	return labels, nil
}

func (r *reader) stride() int { return (r.Len() + 3) / 4 }

// read fills dst from a byte of a column on.
func (r *reader) read(dst []byte, column, offset int) error {
	if n, err := r.calls.ReadAt(dst, int64(r.stored[column])*int64(r.stride())+int64(offset)); n < len(dst) {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	return nil
}

// readCalls is a [matrix.Calls], which reads neighbours together.
func (r *reader) readCalls(columns []int, dst []byte) error {
	if len(dst) != len(columns)*r.stride() || slices.ContainsFunc(columns, func(j int) bool { return j < 0 || j >= r.schema.Cols }) {
		return matrix.ShapeErrorf("the calls are %d columns of %d bytes each", r.schema.Cols, r.stride())
	}
	for from, to := 0, 0; from < len(columns); from = to {
		for to++; to < len(columns) && r.stored[columns[to]] == r.stored[columns[to-1]]+1; {
			to++
		}
		if err := r.read(dst[from*r.stride():to*r.stride()], columns[from], 0); err != nil {
			return err
		}
	}
	return nil
}

// copies is what each code stands for.
var copies = [4]float64{matrix.CallNone: 0, matrix.CallOne: 1, matrix.CallTwo: 2, matrix.CallMissing: math.NaN()}

func (r *reader) ReadRows(from, to int, buffer *[]byte) (matrix.Block, error) {
	cols := r.schema.Cols
	space := scratch.Carve(cmp.Or(buffer, new([]byte)), 8*(to-from)*cols, cols)
	values, quad := matrix.NewDense(to-from, cols, scratch.As[float64](space[0])), space[1]
	for i := from; i < to; i++ {
		if i == from || i%4 == 0 {
			if err := r.copyQuad(quad, i/4); err != nil {
				return matrix.Block{}, err
			}
		}
		row, shift := values.Row(i - from)[:len(quad)], uint(i)%4*2
		for j, calls := range quad {
			row[j] = copies[calls>>shift&3]
		}
	}
	labels, err := r.readLabels(from, to)
	return matrix.Block{Values: values, Labels: labels}, err
}

// copyQuad gives a quad's byte of every column. Threads that make a pass together
// are never further apart than two slabs, unless these are tiny.
func (r *reader) copyQuad(dst []byte, quad int) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	first, last := quad-quad%r.slabQuads, &r.slabs[1]
	if last.bytes == nil || last.first != first {
		r.slabs[0], r.slabs[1] = r.slabs[1], r.slabs[0]
	}
	if last.bytes == nil || last.first != first {
		if err := r.fill(last, first); err != nil {
			last.bytes = nil
			return err
		}
	}
	copy(dst, last.bytes[(quad-first)*len(dst):])
	return nil
}

// fill reads a slab, a cache line of columns at a time.
func (r *reader) fill(s *slab, first int) error {
	const line, cheap = 64, 4096 // bytes that cost less to read than another call does
	cols, quads := r.schema.Cols, min(r.slabQuads, r.stride()-first)
	s.first, s.bytes = first, slices.Grow(s.bytes[:0], quads*cols)[:quads*cols]
	whole, step, skip := r.stride()-quads <= cheap, quads, 0
	if whole {
		step, skip = r.stride(), first
	}
	buffer, some := make([]byte, min(line, cols)*step), make([]int, 0, line)
	for from := 0; from < cols; from += line {
		var err error
		for some = some[:0]; len(some) < min(line, cols-from) && err == nil; some = append(some, from+len(some)) {
			if !whole {
				err = r.read(buffer[len(some)*step:][:step], from+len(some), first)
			}
		}
		if whole {
			err = r.readCalls(some, buffer[:len(some)*step])
		}
		if err != nil {
			return err
		}
		for q := range quads {
			to := s.bytes[q*cols+from:][:len(some)]
			for t := range to {
				to[t] = buffer[t*step+skip+q]
			}
		}
	}
	return nil
}
