package bridge

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// piece is some adjacent columns of a matrix. Its entry (i, j) is number
// Offset + i RowStride + j ColStride of the buffer.
type piece struct {
	span
	Cols      int `json:"cols"`
	Offset    int `json:"offset"`
	RowStride int `json:"row_stride"`
	ColStride int `json:"col_stride"`
}

// within reports whether so many rows lie among n numbers.
func (p piece) within(rows, n int) bool {
	down, across := float64(rows-1)*float64(p.RowStride), float64(p.Cols-1)*float64(p.ColStride)
	return rows == 0 || float64(p.Offset)+min(down, 0)+min(across, 0) >= 0 && float64(p.Offset)+max(down, 0)+max(across, 0) < float64(n)
}

// elementOf returns what the pieces' values are delivered as.
func elementOf(pieces []piece) matrix.Element {
	narrow := map[string]matrix.Element{"f4": matrix.Float32, "f2": matrix.Float16, "u1": matrix.Uint8, "i1": matrix.Int8}
	for _, p := range pieces {
		if p.Type != pieces[0].Type {
			return matrix.Float64
		}
	}
	return narrow[pieces[0].Type]
}

func (j *job) openDense() (matrix.Dataset, error) {
	cols := 0
	for _, p := range j.Data.Dense {
		if cols += p.Cols; p.Cols < 1 || p.Cols > j.Data.Cols {
			return nil, badRequest("a piece cannot have %d columns", p.Cols)
		}
	}
	if cols != j.Data.Cols {
		return nil, badRequest("the pieces have %d columns, not %d", cols, j.Data.Cols)
	}
	switch element := elementOf(j.Data.Dense); element {
	case matrix.Float32, matrix.Float16:
		return openAs[float32](j, element)
	case matrix.Uint8:
		return openAs[uint8](j, element)
	case matrix.Int8:
		return openAs[int8](j, element)
	default:
		return openAs[float64](j, element)
	}
}

// openAs returns the caller's own memory if that holds rows of T, and otherwise
// a data set that gathers them as they are needed.
func openAs[T matrix.Number](j *job, element matrix.Element) (matrix.Dataset, error) {
	d := j.Data
	g := &gathered[T]{threads: j.Threads, pieces: d.Dense, schema: matrix.Schema{Rows: d.Rows, Cols: d.Cols, Names: d.Names, Element: element}}
	for _, p := range d.Dense {
		copier, err := copierOf[T](j, p)
		if err != nil {
			return nil, err
		}
		g.copiers = append(g.copiers, copier)
	}
	p, values := d.Dense[0], &matrix.Dense[T]{Rows: d.Rows, Cols: d.Cols, Stride: d.Cols}
	if d.Rows > 1 {
		values.Stride = p.RowStride
	}
	switch {
	case d.Rows == 0:
	case len(d.Dense) == 1 && p.Type == typeName[T]() && (p.ColStride == 1 || p.Cols == 1) && values.Stride >= p.Cols:
		all, _ := numbers[T](j, p.span) // as the copier has
		values.Data = all[p.Offset:][:(d.Rows-1)*values.Stride+d.Cols]
	default:
		g.Indexed = dataset.NewIndexed(g.schema, dataset.Rows{Index: g, Load: g.load})
		return g, nil
	}
	return matrix.Table{Block: matrix.Block{Values: values}, Names: d.Names}.Stream(), nil
}

// copier fills dst with the rows of a piece from the first on.
type copier[T matrix.Number] func(dst matrix.Dense[T], first int)

func copierOf[T matrix.Number](j *job, p piece) (copier[T], error) {
	from := map[string]func(*job, piece) (copier[T], error){
		"f8": converting[T, float64], "f4": converting[T, float32], "f2": converting[T, uint16],
		"i8": converting[T, int64], "i4": converting[T, int32], "i2": converting[T, int16], "i1": converting[T, int8],
		"u8": converting[T, uint64], "u4": converting[T, uint32], "u2": converting[T, uint16], "u1": converting[T, uint8],
	}[p.Type]
	if from == nil {
		return nil, badRequest("there is no type %q", p.Type)
	}
	return from(j, p)
}

func converting[T matrix.Number, S scratch.Scalar](j *job, p piece) (copier[T], error) {
	src, err := numbers[S](j, p.span)
	if err != nil {
		return nil, err
	}
	if !p.within(j.Data.Rows, len(src)) {
		return nil, badRequest("a piece reaches outside buffer %d", p.Buffer)
	}
	if j.Data.Rows > 0 && p.RowStride == 1 && p.ColStride > 0 && p.Cols > 1 && p.Type == typeName[T]() {
		if turn := turning[T](scratch.Bytes(src[p.Offset:]), p.ColStride); turn != nil {
			return turn, nil
		}
	}
	return func(dst matrix.Dense[T], first int) {
		at := p.Offset + first*p.RowStride
		if math.Abs(float64(p.ColStride)) < math.Abs(float64(p.RowStride)) && p.Cols > 1 {
			for i := range dst.Rows {
				convert(dst.Row(i), 1, src, at+i*p.RowStride, p.ColStride, dst.Cols)
			}
		} else {
			for c := range dst.Cols {
				convert(dst.Data[c:], dst.Stride, src, at+c*p.ColStride, p.RowStride, dst.Rows)
			}
		}
		for i := 0; p.Type == "f2" && i < dst.Rows; i++ {
			for c, bits := range dst.Row(i) {
				dst.Row(i)[c] = T(raw.Half(uint16(bits)))
			}
		}
	}, nil
}

func convert[T matrix.Number, S scratch.Scalar](dst []T, dstStep int, src []S, at, step, n int) {
	for i := range n {
		dst[i*dstStep] = T(src[at+i*step])
	}
}

// turning returns the copier of floats that lie by column, or nil if T is no float.
func turning[T matrix.Number](src []byte, stride int) copier[T] {
	switch typeName[T]() {
	case "f8":
		return turningAs[T, float64](src, stride)
	case "f4":
		return turningAs[T, float32](src, stride)
	}
	return nil
}

func turningAs[T matrix.Number, F matrix.Float](src []byte, stride int) copier[T] {
	return func(dst matrix.Dense[T], first int) {
		kernel.For[F](kernel.Active).Transpose(
			&matrix.Dense[F]{Rows: dst.Rows, Cols: dst.Cols, Stride: dst.Stride, Data: scratch.As[F](scratch.Bytes(dst.Data))},
			&matrix.Dense[F]{Rows: dst.Cols, Cols: dst.Rows, Stride: stride, Data: scratch.As[F](src)[first:]})
	}
}

// gathered is a data set of pieces in any layout. It has an index, so a fit treats
// it as it does a binary file.
type gathered[T matrix.Number] struct {
	*dataset.Indexed
	schema  matrix.Schema
	pieces  []piece
	copiers []copier[T]
	threads int
}

// tileRows rows are gathered at a time, so that the lines which adjacent columns
// share are written while they are in the cache.
const tileRows = 256

func (g *gathered[T]) fill(dst *matrix.Dense[T], first int) {
	for i := 0; i < dst.Rows; i += tileRows {
		rows, col := min(tileRows, dst.Rows-i), 0
		for n, p := range g.pieces {
			g.copiers[n](matrix.Dense[T]{Rows: rows, Cols: p.Cols, Stride: dst.Stride, Data: dst.Data[i*dst.Stride+col:]}, first+i)
			col += p.Cols
		}
	}
}

func (g *gathered[T]) ReadRows(from, to int, space *[]byte) (matrix.Block, error) {
	size := (to - from) * g.schema.Cols * scratch.SizeOf[T]()
	rows := matrix.NewDense(to-from, g.schema.Cols, scratch.As[T](scratch.Carve(space, size)[0]))
	g.fill(rows, from)
	return matrix.Block{Values: rows}, nil
}

func (g *gathered[T]) load(ctx context.Context) (matrix.Matrix, error) {
	rows, cols := g.schema.Rows, g.schema.Cols
	all := matrix.NewDense(rows, cols, scratch.Make[T](rows*cols))
	step := max(32, dataset.SegmentRows(cols))
	return all, par.Try(ctx, g.threads, par.Pieces(rows, step), func(_, task int) error {
		g.fill(all.Slice(task*step, min((task+1)*step, rows), 0, cols), task*step)
		return nil
	})
}

func (g *gathered[T]) Len() int                 { return g.schema.Rows }
func (g *gathered[T]) Remarks() []matrix.Remark { return nil }

func (g *gathered[T]) Locate(row, column int) string {
	return matrix.Table{Names: g.schema.Names}.Locate(row, column)
}
