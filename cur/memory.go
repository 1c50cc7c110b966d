package cur

import (
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

const task = "the CUR decomposition"

// Need returns a Memory that is enough for a matrix of a schema, which stores so
// many entries. It errs on the high side, and is 0 if the options do not suit it.
func (o Options) Need(schema matrix.Schema, stored int) float64 {
	// Names are counted here, and looked up later.
	o.RowCount, o.ColumnCount = max(o.RowCount, countPicks(o.PickRowNames)), max(o.ColumnCount, countPicks(o.PickColumnNames))
	byRow, byColumn, err := o.settle(schema.Rows, schema.Cols)
	if err != nil {
		return 0
	}
	solving, own := memory(o.problem(byRow, byColumn), byRow, byColumn, schema, stored)
	return max(solving, own)
}

// memory returns the peak bytes, beside the matrix, of finding its singular
// vectors and of all that follows.
func memory(p solve.Problem, byRow, byColumn *side, schema matrix.Schema, stored int) (solving, own float64) {
	m, n, entries := float64(schema.Rows), float64(schema.Cols), float64(stored)
	r, c, k := min(float64(byRow.count), m), min(float64(byColumn.count), n), float64(p.K)

	// The vectors, and the lengths, weights and statistics of the two sides.
	choosing := 3*m + 6*n
	if p.Left {
		choosing += k * m
	}
	if !p.ValuesOnly {
		choosing += k * n
	}

	// C and R; the padded copies that factoring R makes, and a run of rows for
	// the error; and the small matrices with their SVDs.
	factors, supported, rest := m*c+n*r, n, 0.0
	if schema.Sparse {
		factors, supported = 1.5*(min(m*c, entries)+min(n*r, entries))+m, min(n, entries)
		if rest = 18 * n; canVisit(schema.Rows, schema.Cols, stored) {
			rest += n * r
		}
	}
	small := 8*min(m, c+r)*(c+r) + 8*min(n, r)*r + 6*c*r + 3*min(m*(c+r), runValues)
	joining := factors + 3.2*supported*(r+7) + rest + small
	return solve.Memory(p, schema), 8 * max(choosing, joining)
}
