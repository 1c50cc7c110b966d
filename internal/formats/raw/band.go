package raw

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

const (
	// runBytes is the length at which a read costs more for its bytes than for the call.
	runBytes = 8 << 10
	// maxBandBytes bounds the rows that are gathered at once from the columns.
	maxBandBytes = 32 << 20
	// tileCols columns are turned together, so that whole cache lines are written.
	tileCols = 64
)

// bandRows returns how many rows to gather at once from a layout by column.
func (r *Reader) bandRows() int {
	l := r.layout
	room := int(min(maxBandBytes, r.room))
	rowBytes := l.Cols * TypeOf(l.Element()).Size
	return max(1, min(room/rowBytes, max(runBytes/l.Size, (2<<20)/rowBytes)))
}

// band gathers rows from to to of a layout by column, a tile at a time.
func (r typed[T]) band(ctx context.Context, from, to int, buffer *[]byte) (matrix.Block, error) {
	l := r.layout
	rows := to - from
	band := matrix.NewDense(rows, l.Cols, scratch.As[T](scratch.Carve(buffer, rows*l.Cols*scratch.SizeOf[T]())[0]))
	tileRows := min(rows, runBytes/l.Size)
	across, down := par.Pieces(l.Cols, tileCols), par.Pieces(rows, tileRows)
	buffers := make([][]byte, run.Workers(ctx, r.threads, float64(tileRows*tileCols*(l.Size+scratch.SizeOf[T]()))))
	err := par.Try(ctx, len(buffers), across*down, func(worker, task int) error {
		i0, j0 := task/across*tileRows, task%across*tileCols
		return r.tile(band.Slice(i0, min(i0+tileRows, rows), j0, min(j0+tileCols, l.Cols)), from+i0, j0, &buffers[worker])
	})
	return matrix.Block{Values: band}, err
}

// tile fills dst with the entries from row i0 and column j0 on.
func (r typed[T]) tile(dst *matrix.Dense[T], i0, j0 int, buffer *[]byte) error {
	l := r.layout
	stride, columnsPerRead := dst.Rows, dst.Cols
	if dst.Rows < l.Rows || l.Sides != nil {
		// The padding keeps the columns out of one another's cache sets.
		stride, columnsPerRead = dst.Rows+64/l.Size, 1
	}
	count := stride * dst.Cols
	parts := scratch.Carve(buffer, count*l.Size, count*scratch.SizeOf[T]())
	for j := 0; j < dst.Cols; j += columnsPerRead {
		column := l.storedColumn(j0 + j)
		run := parts[0][j*stride*l.Size:][:columnsPerRead*dst.Rows*l.Size]
		if err := ReadAt(r.in, run, l.Offset+(int64(column)*int64(l.Rows)+int64(i0))*int64(l.Size)); err != nil {
			return err
		}
	}
	values := scratch.As[T](parts[0])
	if !Holds[T](l.Type) {
		values = scratch.As[T](parts[1])
		Decode(values, parts[0], l.Type)
	}
	for i := range dst.Rows {
		row := dst.Row(i)
		for j := range row {
			row[j] = values[j*stride+i]
		}
	}
	return nil
}

// storedColumn returns where column j lies. Columns count the last side fastest,
// as NumPy's reshape does, and Fortran order counts the first fastest.
func (l Layout) storedColumn(j int) int {
	if l.Sides == nil {
		return j
	}
	stored := 0
	for _, side := range slices.Backward(l.Sides) {
		stored, j = stored*side+j%side, j/side
	}
	return stored
}
