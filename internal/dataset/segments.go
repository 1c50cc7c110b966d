package dataset

import "github.com/eckart-go/eckart/matrix"

// Segments says how a pass is cut up.
type Segments struct {
	Threads int
	Rows    int  // in a segment; 0 for as many as stay in the cache
	Labels  bool // whether the work needs the labels
	// Work is the bytes that a worker needs beside its segment; 0 for a float64
	// copy of that.
	Work float64
}

// SegmentRows returns how many rows of a width make a piece of work that stays
// in the second-level cache.
func SegmentRows(cols int) int { return max(1, min(8192, (1<<16)/max(cols, 1))) }

// TurnRows returns how many rows of a stream are worth a thread's turn.
func TurnRows(schema matrix.Schema) int {
	if schema.Sparse {
		return max(24, min(4096, 4*SegmentRows(int(rowEntries(schema)))))
	}
	return max(24, 4*SegmentRows(schema.Cols))
}

// RowEntries returns about how many values a row stores.
func (d *Set) RowEntries() float64 { return rowEntries(d.Schema()) }

func rowEntries(schema matrix.Schema) float64 {
	const guess = 256 // for sparse rows that have not been seen
	switch {
	case !schema.Sparse:
		return float64(schema.Cols)
	case schema.Stored > 0 && schema.Rows > 0:
		return 1 + min(float64(schema.Stored)/float64(schema.Rows), float64(schema.Cols))
	}
	return float64(min(schema.Cols, guess))
}

// PassRows returns the length of the segments for a pass whose commits cost
// something for each column. It depends on the data alone.
func (d *Set) PassRows() int {
	const least, most = 1 << 16, 1 << 19 // entries
	return max(1, min(1<<14, min(max(8*d.Schema().Cols, least), most)/int(max(d.RowEntries(), 1))))
}

// CodingSegments cuts up a pass that turns the values and the labels into other numbers.
func (d *Set) CodingSegments(threads int) Segments {
	// A label keeps its text alive, and any cell is made a dense entry and then a sparse one.
	const labelBytes, cellBytes = 64, 40
	labels := len(d.Schema().LabelNames)
	rows := min(d.PassRows(), SegmentRows(int(d.RowEntries())+labelCells*labels))
	return Segments{Threads: threads, Rows: rows, Labels: true, Work: float64(rows) * (cellBytes*d.RowEntries() + float64((labelBytes+cellBytes)*labels))}
}

// Cut returns where to end a read of sparse rows that was planned, by their average
// length, to end at to and to hold about so many entries. That is sooner if stored,
// which may be nil, says that these rows are far longer: the commonest words of a
// corpus have as many entries as all the others.
func Cut(stored func(from, to int) int, from, to int, planned float64) int {
	most := max(2*planned, 4*pageEntries)
	for stored != nil && to-from > 1 && float64(stored(from, to)) > most {
		to = from + (to-from)/2
	}
	return to
}
