// Package packed multiplies genotypes as they are stored, at two bits a call. It
// holds them if they fit, and otherwise reads them again for each product. Every
// result is the same bytes at any thread count.
package packed

import (
	"context"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

const (
	band    = kernel.BandColumns
	lowBits = 0x5555555555555555 // of each call in a word
)

// Source is the calls of so many rows and columns.
type Source struct {
	Rows, Cols int
	Read       matrix.Calls
}

// stride returns the bytes of a column.
func (s Source) stride() int { return (s.Rows + 3) / 4 }

// bandBytes returns the size of a band.
func (s Source) bandBytes() float64 { return 8 * float64(s.Rows) }

// From returns the calls of a data set of genotypes. If it offers only rows, they
// are read and packed.
func From(ctx context.Context, d *dataset.Set, threads int) (Source, error) {
	if calls := d.Abilities().Calls; calls != nil {
		return Source{d.Schema().Rows, d.Schema().Cols, calls}, nil
	}
	index, err := d.Index(ctx)
	if err != nil {
		return Source{}, err
	}
	s := Source{Rows: index.Len(), Cols: d.Schema().Cols}
	stride := s.stride()
	if err := run.Take(ctx, "the genotypes", float64(stride)*float64(s.Cols)); err != nil {
		return s, err
	}
	all := make([]byte, stride*s.Cols)
	s.Read = func(columns []int, dst []byte) error {
		for t, j := range columns {
			copy(dst[t*stride:], all[j*stride:][:stride])
		}
		return nil
	}
	// No two segments share a byte.
	return s, d.Each(ctx, dataset.Segments{Threads: threads, Rows: kernel.RoundUp(dataset.SegmentRows(s.Cols), 4)}, func(_ int, b matrix.Block, first int) error {
		if b.Weights != nil {
			return &matrix.ShapeError{Problem: "samples of genotypes cannot have weights"}
		}
		row := make([]float64, s.Cols)
		for i := first; i < first+b.Len(); i++ {
			b.Values.CopyRow(row, i-first)
			for j, v := range row {
				code := byte(matrix.CallMissing)
				if v == 0 || v == 1 || v == 2 {
					code = [...]byte{matrix.CallNone, matrix.CallOne, matrix.CallTwo}[int(v)]
				} else if !math.IsNaN(v) {
					return &matrix.CellError{Row: i, Column: j, Value: v, Problem: "is no genotype, which is 0, 1, 2 or missing"}
				}
				all[j*stride+i/4] |= code << (i % 4 * 2)
			}
		}
		return nil
	}, nil)
}

// Tally is how many calls of a column have each code.
type Tally [4]int32

// Count returns the tally of every column.
func (s Source) Count(ctx context.Context, threads int) ([]Tally, error) {
	tallies, stride := make([]Tally, s.Cols), s.stride()
	buffers := make([][]byte, run.Workers(ctx, threads, s.bandBytes()))
	return tallies, par.Try(ctx, len(buffers), par.Pieces(s.Cols, band), func(worker, b int) error {
		if buffers[worker] == nil {
			buffers[worker] = make([]byte, band*stride+8)
		}
		columns := make([]int, min(band, s.Cols-b*band))
		for t := range columns {
			columns[t] = b*band + t
		}
		err := s.Read(columns, buffers[worker][:len(columns)*stride])
		for t, j := range columns {
			tallies[j] = tally(buffers[worker][t*stride:], s.Rows)
		}
		return err
	})
}

// tally counts n calls, which must be followed by a word to spare.
func tally(calls []byte, n int) Tally {
	var low, high, both int
	for at := 0; at < n; at += band {
		word := binary.LittleEndian.Uint64(calls[at/4:])
		if n-at < band {
			word &= 1<<(2*(n-at)) - 1
		}
		l, h := word&lowBits, word>>1&lowBits
		low, high, both = low+bits.OnesCount64(l), high+bits.OnesCount64(h), both+bits.OnesCount64(l&h)
	}
	return Tally{int32(n - low - high + both), int32(low - both), int32(high - both), int32(both)}
}

// readBand fills a word for each row with the calls of up to a band of columns.
// The buffer has room for a whole band, and a word to spare.
func (s Source) readBand(words []uint64, columns []int, buffer []byte) error {
	stride := s.stride()
	clear(buffer[len(columns)*stride:])
	if err := s.Read(columns, buffer[:len(columns)*stride]); err != nil {
		return err
	}
	var square [band]uint64
	for i := 0; i < s.Rows; i += band {
		for j := range square {
			square[j] = binary.LittleEndian.Uint64(buffer[j*stride+i/4:])
		}
		transpose(&square)
		copy(words[i:], square[:])
	}
	return nil
}

// transpose turns a square of calls, by exchanging the corners of ever smaller ones.
func transpose(w *[band]uint64) {
	exchange(w, 16, 0x00000000ffffffff)
	exchange(w, 8, 0x0000ffff0000ffff)
	exchange(w, 4, 0x00ff00ff00ff00ff)
	exchange(w, 2, 0x0f0f0f0f0f0f0f0f)
	exchange(w, 1, 0x3333333333333333)
}

func exchange(w *[band]uint64, side uint, mask uint64) {
	for i := uint(0); i < band; i = (i + side + 1) &^ side {
		j := (i + side) % band
		differ := (w[i]>>(2*side) ^ w[j]) & mask
		w[i], w[j] = w[i]^differ<<(2*side), w[j]^differ
	}
}
