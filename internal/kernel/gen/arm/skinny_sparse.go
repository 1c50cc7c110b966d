package main

// The registers of the sparse routines. A line is four vector registers.
const (
	offsets, sparseRows, indices, values, later, xBase, xStride, tRow, tStride, extra = "R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R8", "R9"
	entry, entriesLeft, rowOfX                                                        = "R10", "R11", "R12"

	extraLine, tLine, xLine, value = 0, 4, 8, 12
)

func (w writer) beginSparse(stem string) {
	w.begin(stem, "func(offsets *int, rows int, indices *int32, values *byte, ahead int, x *float64, xStride int, t *float64, tStride int, extra *[8]float64)",
		"offsets", "rows", "indices", "values", "ahead", "x", "xStride", "t", "tStride", "extra")
	w.Op("ADD %s, %s", indices, later)
}

func (w writer) loadLine(pointer string, v int) {
	w.load(pointer, 0, v)
	w.load(pointer, 1, v+2)
}

func (w writer) storeLine(v int, pointer string) {
	w.store(v, pointer, 0)
	w.store(v+2, pointer, 1)
}

// entries runs body for each entry of the next row, with its value and its line
// of x loaded.
func (w writer) entries(body func()) {
	w.Op("LDP (%s), (%s, %s)", offsets, entry, entriesLeft)
	w.Op("ADD $8, %s", offsets)
	w.Op("SUB %s, %s", entry, entriesLeft)
	locate := func(indices string) {
		w.Op("MOVW (%s)(%s<<2), %s", indices, entry, rowOfX)
		w.Op("MADD %s, %s, %s, %s", xStride, xBase, rowOfX, rowOfX)
	}
	w.Consume(entriesLeft, 1, func() {
		locate(later)
		w.Op("PRFM (%s), PLDL1KEEP", rowOfX)
		locate(indices)
		if w.size == 8 {
			w.Op("FMOVD (%s)(%s<<3), F%d", values, entry, value)
		} else {
			w.Op("FMOVS (%s)(%s<<2), F%d", values, entry, value)
			w.Op("FCVTSD F%d, F%d", value, value)
		}
		w.loadLine(rowOfX, xLine)
		body()
		w.Op("ADD $1, %s", entry)
	})
}

func (w writer) gather() {
	w.beginSparse("gather")
	w.Consume(sparseRows, 1, func() {
		w.loadLine(extra, tLine)
		w.entries(func() {
			for v := range width / 2 {
				w.MulAddLane(double, tLine+v, xLine+v, value, 0)
			}
		})
		w.storeLine(tLine, tRow)
		w.Op("ADD %s, %s", tStride, tRow)
	})
}

func (w writer) scatter() {
	w.beginSparse("scatter")
	w.loadLine(extra, extraLine)
	w.Consume(sparseRows, 1, func() {
		w.loadLine(tRow, tLine)
		w.Op("ADD %s, %s", tStride, tRow)
		for v := range width / 2 {
			w.Add(double, extraLine+v, extraLine+v, tLine+v)
		}
		w.entries(func() {
			for v := range width / 2 {
				w.MulAddLane(double, xLine+v, tLine+v, value, 0)
			}
			w.storeLine(xLine, rowOfX)
		})
	})
	w.storeLine(extraLine, extra)
}
