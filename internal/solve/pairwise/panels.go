package pairwise

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
)

// A piece of K has so many columns and rows, and stays in the second-level cache
// between its making and its use.
const (
	PanelCols = kernel.TileCols
	PieceRows = 2 * kernel.TileRows
)

// panels is any number of columns.
type panels []Panel

func panelsOf(a Matrix, objects []int) (all panels, err error) {
	for some := range slices.Chunk(objects, PanelCols) {
		panel, err := a.Panel(some, new([]float64))
		if err != nil {
			return nil, err
		}
		all = append(all, panel)
	}
	return all, nil
}

// fillRows fills dst with the rows of some objects, which rise.
func (all panels) fillRows(ctx context.Context, threads int, dst *block, objects []int) error {
	return par.Try(ctx, threads, par.Pieces(len(objects), PieceRows), func(_, task int) error {
		for from, end := task*PieceRows, min((task+1)*PieceRows, len(objects)); from < end; {
			to := from + 1
			for to < end && objects[to] == objects[to-1]+1 {
				to++
			}
			for c, panel := range all {
				panel(dst.Slice(from, to, c*PanelCols, min((c+1)*PanelCols, dst.Cols)), objects[from])
			}
			from = to
		}
		return nil
	})
}

// span returns the numbers from from up to to.
func span(from, to int) []int {
	numbers := make([]int, to-from)
	for i := range numbers {
		numbers[i] = from + i
	}
	return numbers
}
