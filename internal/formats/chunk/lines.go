package chunk

import "sort"

// maxRuns bounds the memory of a [LineIndex].
const maxRuns = 1 << 17

// LineIndex remembers the line that each row came from, as runs of evenly
// spaced lines. If the spacing changes very often it stops remembering.
type LineIndex struct {
	runs        []stretch
	rows, known int
}

type stretch struct{ row, line, step int }

// Add records the line of the next row.
func (x *LineIndex) Add(line int) {
	row := x.rows
	x.rows++
	if x.known < row {
		return
	}
	if len(x.runs) > 0 {
		last := &x.runs[len(x.runs)-1]
		if row == last.row+1 {
			last.step = line - last.line
		}
		if line == last.line+(row-last.row)*last.step {
			x.known++
			return
		}
	}
	if len(x.runs) < maxRuns {
		x.runs = append(x.runs, stretch{row: row, line: line})
		x.known++
	}
}

// Rows returns the number of rows added.
func (x *LineIndex) Rows() int { return x.rows }

// Line returns the line of a row, counted from 0, if it is known.
func (x *LineIndex) Line(row int) (line int, ok bool) {
	if row < 0 || row >= x.known {
		return 0, false
	}
	r := x.runs[sort.Search(len(x.runs), func(i int) bool { return x.runs[i].row > row })-1]
	return r.line + (row-r.row)*r.step, true
}
