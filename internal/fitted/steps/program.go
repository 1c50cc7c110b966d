package steps

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// Program is a list of steps, sorted into stages. Whatever needs the whole row is
// measured first, so that the costly stages meet only the variables. It is safe
// for concurrent use.
type Program struct {
	counts bool // negative values are refused

	// The stages, in order.
	left          []uint8 // 1 for each column that no total includes, or nil
	mitochondrial []uint8 // 1 for each mitochondrial gene, or nil
	filters       []func(tally) verdict
	sizer         func(*row) (float64, *matrix.CellError)
	selection
	points []func(x, size float64) float64 // each value by itself
	after  []func(*row)

	logs  bool // the last of the points is ln(1 + x)
	dense bool // the points move zeros
	gains bool // a sparse row may gain entries
}

// Compile returns the program of the steps.
func (l List) Compile() *Program {
	p := &Program{}
	for _, step := range l {
		step.join(p)
	}
	return p
}

// reshapes reports whether the entries of a changed row may lie elsewhere.
func (p *Program) reshapes(sparse bool) bool {
	return p.filters != nil || p.kept != nil || sparse && (p.dense || p.gains)
}

// tally is what a cell holds.
type tally struct {
	detected int     // genes that are not zero
	genes    int     // those of them that no filter leaves out
	total    float64 // of these genes
	mito     float64
	gaps     bool
}

// row holds the entries in the columns indices, or in all if that is nil.
type row struct {
	indices []int32
	values  []float64
	tally
	size, weight float64

	ownIndices []int32   // room for indices that are not the source's
	spare      []float64 // room for a sizer
}

// Work is one thread's room for running a program.
type Work struct {
	*Program
	row
	room []float64
	// A row of counts has few different values, so their logarithms are looked up.
	memo [memoSlots]struct{ x, size, y float64 }
}

const memoSlots = 256

// slot tells apart the whole numbers up to 64, and any that differ by 3%.
func slot(x float64) uint8 { return uint8(math.Float64bits(x) >> 47) }

// NewWork returns room for one thread.
func (p *Program) NewWork() *Work {
	w := &Work{Program: p}
	for i := range w.memo {
		w.memo[i].size = math.NaN()
	}
	return w
}

// load copies row i of m into w, and tallies it.
func (w *Work) load(m matrix.Matrix, i int) *matrix.CellError {
	var odd bool
	single, isSingle := m.(*matrix.CSR[float32])
	switch _, cols := m.Dims(); {
	case w.dense:
		w.indices, w.room = nil, slices.Grow(w.room[:0], cols)[:cols]
		m.CopyRow(w.room, i)
		odd = count(&w.row, w.room, w.room)
	case isSingle:
		var values []float32
		w.indices, values = single.Row(i)
		w.room = slices.Grow(w.room[:0], len(values))
		odd = count(&w.row, w.room, values)
	default:
		w.indices, w.room = dataset.StoredRow(w.room, m, i)
		odd = count(&w.row, w.room, w.room)
	}
	return w.inspect(odd)
}

// count makes a copy of the values, in room, those of r. It reports whether any is
// negative, missing or infinite.
func count[T matrix.Float](r *row, room []float64, values []T) (odd bool) {
	room = room[:len(values)]
	total, others, t := 0.0, 0, 0
	// Stored counts are all positive, and four at a time wait less for the total.
	for ; t+4 <= len(values); t += 4 {
		from, to := (*[4]T)(values[t:t+4]), (*[4]float64)(room[t:t+4])
		a, b, c, d := float64(from[0]), float64(from[1]), float64(from[2]), float64(from[3])
		if !(a > 0 && b > 0 && c > 0 && d > 0) {
			break
		}
		to[0], to[1], to[2], to[3] = a, b, c, d
		total += (a + b) + (c + d)
	}
	for ; t < len(values); t++ {
		x := float64(values[t])
		if room[t] = x; x > 0 {
			total += x
		} else {
			others++
			odd = odd || x != 0
		}
	}
	r.values, r.tally = room, tally{detected: len(values) - others, genes: len(values) - others, total: total}
	return odd || total > math.MaxFloat64
}

// inspect completes the tally, and refuses values that the steps cannot take.
func (w *Work) inspect(odd bool) *matrix.CellError {
	if odd {
		fault := find(w.indices, w.values, func(v float64) bool { return math.IsInf(v, 0) }, "")
		if fault == nil && w.counts {
			fault = find(w.indices, w.values, func(v float64) bool { return v < 0 }, "is negative, but the logarithm and the row total are for counts")
		}
		if w.gaps = slices.ContainsFunc(w.values, math.IsNaN); fault != nil {
			return fault
		}
	}
	if w.left != nil {
		if genes, _ := w.sum(w.left, 1); genes > 0 {
			w.genes, w.total = w.sum(w.left, 0)
		}
	}
	if w.mitochondrial != nil {
		_, w.mito = w.sum(w.mitochondrial, 1)
	}
	return nil
}

// sum counts and adds the positive values in the columns that have a mark.
func (r *row) sum(marks []uint8, mark uint8) (n int, total float64) {
	for t, x := range r.values {
		if marks[dataset.ColumnOf(r.indices, t)] == mark && x > 0 {
			n, total = n+1, total+x
		}
	}
	return n, total
}

// judge returns the verdict of the first filter that leaves the loaded row out.
func (w *Work) judge() verdict {
	for _, filter := range w.filters {
		if v := filter(w.tally); v != passes {
			return v
		}
	}
	return passes
}

// LeavesOut reports whether a filter leaves out row i of m.
func (w *Work) LeavesOut(m matrix.Matrix, i int) bool {
	return w.filters != nil && w.load(m, i) == nil && w.judge() != passes
}

// measure sets the size of the loaded row.
func (w *Work) measure() (fault *matrix.CellError) {
	if w.sizer != nil {
		w.size, fault = w.sizer(&w.row)
	}
	return fault
}

// finish takes the loaded row through the stages, unless a filter leaves it out.
func (w *Work) finish() (kept bool, fault *matrix.CellError) {
	if w.judge() != passes {
		return false, nil
	}
	if fault := w.measure(); fault != nil {
		return false, fault
	}
	w.narrow(&w.row)
	if size := w.size; w.points != nil {
		for t, x := range w.values {
			known := &w.memo[slot(x)]
			if known.x != x || known.size != size {
				_, known.y = w.at(x, size)
				known.x, known.size = x, size
			}
			w.values[t] = known.y
		}
	}
	for _, change := range w.after {
		change(&w.row)
	}
	return true, nil
}

// at returns what becomes of a value, and what the last point was given.
func (p *Program) at(x, size float64) (before, after float64) {
	before = x
	for _, point := range p.points {
		before, x = x, point(x, size)
	}
	return before, x
}

// Row returns the variables of one dense row, which last until the next call, or
// nil if a filter leaves it out. It allocates nothing after the first.
func (w *Work) Row(values []float64) ([]float64, error) { return w.one(nil, values) }

func (w *Work) one(indices []int32, values []float64) ([]float64, error) {
	w.indices, w.room = indices, slices.Grow(w.room[:0], len(values))
	fault, kept := w.inspect(count(&w.row, w.room, values)), false
	if fault == nil {
		kept, fault = w.finish()
	}
	switch {
	case fault != nil:
		return nil, fault
	case !kept:
		return nil, nil
	}
	return w.values, nil
}

// Change changes the values of one row in place: those in the columns indices, or in
// all if that is nil. The steps must be [Portable].
func (w *Work) Change(indices []int32, values []float64) error {
	changed, err := w.one(indices, values)
	copy(values, changed)
	return err
}

// ChangesValues reports whether the steps do more than leave out rows and columns, or clip.
func (l List) ChangesValues() bool {
	p := l.Preprocess()
	return l.Compile().points != nil || l.Kept() == nil && (p.TFIDF || p.Normalize == matrix.NormL2)
}

// CompileWhole returns a program that keeps every column. If the steps do not, it
// stops before the stages that know only the variables.
func (l List) CompileWhole() *Program {
	p := l.Compile()
	if p.kept != nil {
		p.selection, p.after, p.gains = selection{}, nil, false
	}
	return p
}

// Values changes row i of m, and returns a way to look up its values until the next
// call. They are NaN if the row is left out or refused.
func (w *Work) Values(m matrix.Matrix, i int) func(column int) float64 {
	var kept bool
	if w.load(m, i) == nil {
		kept, _ = w.finish()
	}
	return func(column int) float64 {
		switch at, stored := slices.BinarySearch(w.indices, int32(column)); {
		case !kept:
			return math.NaN()
		case stored:
			return w.values[at]
		case w.indices == nil && column < len(w.values):
			return w.values[column]
		}
		return 0
	}
}
