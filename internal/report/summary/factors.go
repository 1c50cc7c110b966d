package summary

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/matrix"
)

// SmallSide is the most rows and columns of a matrix whose factors are printed.
const SmallSide = 12

// Small reports whether the factors of a matrix of this shape are printed.
func Small(rows, cols int) bool { return max(rows, cols) <= SmallSide }

// rounding is the share of a small matrix's largest entry that its rounding errors stay below.
const rounding = 8 * SmallSide * SmallSide * 0x1p-53

// factor adds an empty line, a title and a small matrix. Its rows and columns may have names.
func (p *page) factor(title string, m matrix.Matrix, rowNames, colNames []string, write func(float64) string) {
	rows, cols := m.Dims()
	margin := []string{""} // an indent, and a column for any names
	if rowNames != nil {
		margin = []string{"", ""}
	}
	var cells [][]string
	if colNames != nil {
		cells = [][]string{slices.Clone(margin)}
		for _, name := range colNames {
			cells[0] = append(cells[0], Shorten(name))
		}
	}
	for i := range rows {
		line := slices.Clone(margin)
		if rowNames != nil {
			line[1] = Shorten(rowNames[i])
		}
		for j := range cols {
			line = append(line, write(m.At(i, j)))
		}
		cells = append(cells, line)
	}
	p.blank()
	p.linef("%s", title)
	p.table(strings.Repeat("l", len(margin))+"r", cells)
}

// entries adds a matrix whose entries may have any size, with rounding errors as 0.
func (p *page) entries(title string, m matrix.Matrix, rowNames, colNames []string) {
	rows, cols := m.Dims()
	var values []float64
	for i := range rows * cols {
		values = append(values, math.Abs(m.At(i/cols, i%cols)))
	}
	noise := rounding * slices.Max(append(values, 0))
	p.factor(title, m, rowNames, colNames, func(x float64) string { return fmt.Sprintf("%.6g", withoutNoise(x, noise)) })
}

// vectors adds columns of length 1.
func (p *page) vectors(title string, m matrix.Matrix, rowNames, colNames []string) {
	p.factor(title, m, rowNames, colNames, func(x float64) string {
		if withoutNoise(x, rounding) == 0 {
			return "0"
		}
		return unitEntry(x)
	})
}

// orZero returns 0 for a value that is no more than its own error, where that is
// the rounding of the largest value.
func orZero(value, estimate, largest float64) float64 {
	if math.Abs(value) <= min(estimate, rounding*largest) {
		return 0
	}
	return value
}
