package main

const tileSignature = "func(a *byte, aStride, rows, cols, ahead, pace int, centre, v *float64, vStride int, t *float64, tStride int)"

// centred loads step entries into v and v+1 as float64, less centre and centre+1.
func (w writer) centred(pointer string, v, centre int) {
	switch w.size {
	case 8:
		w.load(pointer, 0, v)
	case 4:
		w.Op("FMOVQ (%s), F%d", pointer, v)
	default:
		w.Op("FMOVS (%s), F%d", pointer, v)
		w.BytesToFloat32(v, w.name == "Int8")
	}
	if w.size < 8 {
		w.Widen(v+1, v, 1)
		w.Widen(v, v, 0)
	}
	w.Sub(double, v, v, centre)
	w.Sub(double, v+1, v+1, centre+1)
}

// dot keeps the sums of three rows against all the vectors, two lanes each.
func (w writer) dot() {
	const a, aStride, rows, vStride, t, tStride, cols, centre = "R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7"
	const vectors, rowPointers = 8, 19 // the first of each run of pointers
	const entries, spare = 24, 30
	w.begin("dot", tileSignature, "a", "aStride", "rows", "vStride", "t", "tStride")
	for _, height := range []int{3, 1} {
		w.Consume(rows, height, func() {
			w.zeros(height * width)
			w.get("cols", cols)
			w.get("centre", centre)
			w.get("v", r(vectors))
			for g := 1; g < width; g++ {
				w.Op("ADD %s, %s, %s", vStride, r(vectors+g-1), r(vectors+g))
			}
			for i := range height {
				w.Op("MOVD %s, %s", a, r(rowPointers+i))
				w.Op("ADD %s, %s", aStride, a)
			}
			w.Consume(cols, step, func() {
				w.Op("FLDPQ.P 32(%s), (F%d, F%d)", centre, spare, spare+1)
				for i := range height {
					w.centred(r(rowPointers+i), entries+2*i, spare)
					w.Op("ADD $%d, %s", step*w.size, r(rowPointers+i))
				}
				for g := range width {
					w.Op("FLDPQ.P 32(%s), (F%d, F%d)", r(vectors+g), spare, spare+1)
					for n := range 2 * height {
						i, half := n%height, n/height
						w.MulAdd(double, i*width+g, entries+2*i+half, spare+half)
					}
				}
			})
			for i := range height {
				for g := range width / 2 {
					w.AddPairs(double, entries+g, i*width+2*g, i*width+2*g+1)
				}
				w.addTo(entries, t, 0, spare)
				w.addTo(entries+2, t, 1, spare)
				w.Op("ADD %s, %s", tStride, t)
			}
		})
	}
}

// The registers of the routines that walk down the rows, step columns at a time.
const (
	walkA, walkStride, walkCols, walkCentre, walkOut, walkOutStride = "R0", "R1", "R2", "R3", "R4", "R5"
	walkRow, walkRows, walkPerRow, walkTo                           = "R8", "R9", "R10", "R11"

	walkEntries, walkCentres, walkSpare = 16, 18, 20
)

// walk adds to so many rows of output the pairs of sums that body builds from
// the entries of each row, with the named argument in walkPerRow.
func (w writer) walk(outputs int, perRow string, before, body func()) {
	w.Consume(walkCols, step, func() {
		w.zeros(2 * outputs)
		w.Op("FLDPQ.P 32(%s), (F%d, F%d)", walkCentre, walkCentres, walkCentres+1)
		w.Op("MOVD %s, %s", walkA, walkRow)
		w.get("rows", walkRows)
		w.get(perRow, walkPerRow)
		before()
		w.Consume(walkRows, 1, func() {
			w.centred(walkRow, walkEntries, walkCentres)
			w.Op("PRFM 248(%s), PLDL1KEEP", walkRow)
			w.Op("ADD %s, %s", walkStride, walkRow)
			body()
		})
		w.Op("MOVD %s, %s", walkOut, walkTo)
		for g := range outputs {
			w.addTo(2*g, walkTo, 0, walkSpare)
			w.Op("ADD %s, %s", walkOutStride, walkTo)
		}
		w.Op("ADD $%d, %s", step*w.size, walkA)
		w.Op("ADD $32, %s", walkOut)
	})
}

func (w writer) axpy() {
	const tStride, factors = "R6", 22
	w.begin("axpy", tileSignature, "a", "aStride", "cols", "centre", "v", "vStride", "tStride")
	w.walk(width, "t", func() {}, func() {
		w.load(walkPerRow, 0, factors)
		w.load(walkPerRow, 1, factors+2)
		w.Op("ADD %s, %s", tStride, walkPerRow)
		for n := range 2 * width {
			w.MulAddLane(double, n, walkEntries+n%2, factors+n/4, n/2%2)
		}
	})
}

func (w writer) moments() {
	const unit, units, weight, weighted = "R6", 22, 24, 25
	w.begin("moments", "func(a *byte, aStride, rows, cols int, centre, unit, weights, sums *float64, sumsStride int)",
		"a", "aStride", "cols", "centre", "sums", "sumsStride", "unit")
	w.walk(3, "weights", func() { w.Op("FLDPQ.P 32(%s), (F%d, F%d)", unit, units, units+1) }, func() {
		w.Op("FMOVD.P 8(%s), F%d", walkPerRow, weight)
		for half := range 2 {
			d := walkEntries + half
			w.Mul(double, d, d, units+half)
			w.MulLane(double, weighted, d, weight, 0)
			w.Add(double, half, half, weighted)
			w.MulAdd(double, 2+half, weighted, d)
			w.Abs(double, weighted, weighted)
			w.Add(double, 4+half, 4+half, weighted)
		}
	})
}
