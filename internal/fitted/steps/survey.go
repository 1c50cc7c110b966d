package steps

import (
	"cmp"
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// sums are those of one column, each term times its row's weight.
type sums struct {
	cells                    float64 // in which it is positive, of those with enough genes
	value, square            float64 // after the points of a program, less the origin
	unlogged, unloggedSquare float64 // before their logarithm
}

func (s *sums) add(other *sums) {
	s.cells += other.cells
	s.value += other.value
	s.square += other.square
	s.unlogged += other.unlogged
	s.unloggedSquare += other.unloggedSquare
}

// moments is all that the filters, the choice of columns and clipping need to know
// of some rows, so that one pass serves them all.
type moments struct {
	rows       [verdicts]int
	incomplete int               // rows that pass, but add nothing
	gap        *matrix.CellError // the first in those
	count      float64           // the weight of the others that pass
	columns    []sums
	origin     []float64 // nil for zeros
}

// take moves the sums of later rows into m.
func (m *moments) take(later *moments) {
	for v, n := range later.rows {
		m.rows[v] += n
	}
	m.incomplete, m.gap, m.count = m.incomplete+later.incomplete, cmp.Or(m.gap, later.gap), m.count+later.count
	for j := range later.columns {
		m.columns[j].add(&later.columns[j])
	}
	clear(later.columns)
	*later = moments{columns: later.columns}
}

func (m *moments) describe(sum, square, ddof float64) (mean, variance float64) {
	mean = sum / m.count
	return mean, max(square-sum*mean, 0) / (m.count - ddof)
}

// changed returns the mean and the variance of a column after the points. One that
// varies only in its last bit is constant, as it is to the solver.
func (m *moments) changed(j int, ddof float64) (mean, variance float64) {
	if mean, variance = m.describe(m.columns[j].value, m.columns[j].square, ddof); m.origin != nil {
		mean += m.origin[j]
	}
	if math.Sqrt(variance) <= 2*convention.Eps*math.Abs(mean) {
		variance = 0
	}
	return mean, variance
}

// unlogged returns them for the values before their logarithm.
func (m *moments) unlogged(j int) (mean, variance float64) {
	return m.describe(m.columns[j].unlogged, m.columns[j].unloggedSquare, 1)
}

// cancels reports whether some column's mean cost its variance more than five digits.
func (m *moments) cancels() bool {
	for j, s := range m.columns {
		if _, variance := m.changed(j, 0); s.square > 1e5*m.count*variance {
			return true
		}
	}
	return false
}

// surveyor is one thread of a survey.
type surveyor struct {
	*Work
	moments
	// terms holds what a value adds to its column, in rows of the stamped size and weight.
	terms [memoSlots]struct {
		bits  uint64
		stamp int
		sums
		_ [8]byte // to fill a line of the cache
	}
	stamp                int
	every                []int32 // the indices of a dense row
	lastSize, lastWeight float64
	logged               bool // the values are logarithms already
}

// add takes in the loaded row.
func (s *surveyor) add(weight float64) *matrix.CellError {
	v := s.judge()
	if s.rows[v]++; v == fewGenes {
		return nil
	}
	if v != passes || s.gaps {
		for t, x := range s.values {
			if x > 0 {
				s.columns[dataset.ColumnOf(s.indices, t)].cells += weight
			}
		}
		if v == passes {
			s.incomplete++
		}
		return nil
	}
	if fault := s.measure(); fault != nil {
		return fault
	}
	if s.count += weight; s.size != s.lastSize || weight != s.lastWeight || s.stamp == 0 {
		s.stamp, s.lastSize, s.lastWeight = s.stamp+1, s.size, weight
	}
	indices := s.indices
	if indices == nil {
		for len(s.every) < len(s.values) {
			s.every = append(s.every, int32(len(s.every)))
		}
		indices = s.every
	}
	for t := s.addKnown(indices, 0); t < len(s.values); t = s.addKnown(indices, t) {
		x := s.values[t]
		term := &s.terms[slot(x)]
		term.bits, term.stamp, term.sums = math.Float64bits(x), s.stamp, s.term(x, weight)
	}
	return nil
}

// addKnown adds the row's entries from t on, and returns the first whose term is not
// known. It calls nothing, so its loop stays in registers.
func (s *surveyor) addKnown(indices []int32, t int) int {
	values, all, stamp := s.values, s.columns, s.stamp
	for indices = indices[:len(values)]; uint(t) < uint(len(values)); t++ {
		term := &s.terms[slot(values[t])]
		if term.bits != math.Float64bits(values[t]) || term.stamp != stamp {
			break
		}
		all[indices[t]].add(&term.sums)
	}
	return t
}

func (s *surveyor) term(x, weight float64) sums {
	u, y := s.at(x, s.size)
	switch {
	case s.logged:
		u = math.Expm1(y)
	case !s.logs:
		u = y
	}
	term := sums{0, weight * y, weight * y * y, weight * u, weight * u * u}
	if x > 0 {
		term.cells = weight
	}
	return term
}

// addAbout takes in the loaded row less an origin. It counts the weight of the
// stored entries in cells, so that the others can be added at the end.
func (s *surveyor) addAbout(origin []float64, weight float64) *matrix.CellError {
	if s.judge() != passes || s.gaps {
		return nil
	}
	fault := s.measure()
	for t, x := range s.values {
		j := dataset.ColumnOf(s.indices, t)
		_, y := s.at(x, s.size)
		y -= origin[j]
		s.columns[j].add(&sums{cells: weight, value: weight * y, square: weight * y * y})
	}
	return fault
}

// survey makes one pass. It stops short of the program's selection and what follows it.
func (f *fit) survey(ctx context.Context, d *dataset.Set, p *Program, add func(s *surveyor, weight float64) *matrix.CellError) (*moments, error) {
	cols := d.Schema().Cols
	all, threads := &moments{columns: make([]sums, cols)}, make([]*surveyor, par.Threads(f.Threads))
	work := func(worker int, b matrix.Block, first int) error {
		if threads[worker] == nil {
			threads[worker] = &surveyor{Work: p.NewWork(), moments: moments{columns: make([]sums, cols)}, logged: f.Values == matrix.ValuesLogged}
		}
		s := threads[worker]
		if d == f.data {
			if err := f.guard.check(b.Values, first); err != nil {
				return err
			}
		}
		for i := range b.Len() {
			fault := s.load(b.Values, i)
			if fault == nil {
				fault = add(s, dataset.Weight(b, i))
			}
			if fault != nil {
				fault.Row = first + i
				return fault
			}
			if s.incomplete > 0 && s.gap == nil {
				s.gap = find(s.indices, s.values, math.IsNaN, "")
				s.gap.Row = first + i
			}
		}
		return nil
	}
	commit := func(worker int) error { all.take(&threads[worker].moments); return nil }
	d.Repeat(ctx)
	return all, d.Each(ctx, dataset.Segments{Threads: f.Threads, Rows: surveyRows(d), Work: surveyBytes * float64(cols)}, work, commit)
}

// surveyBytes is what a thread needs for each column.
const surveyBytes = 6 * 8

// surveyRows returns enough rows to pay for merging their sums.
func surveyRows(d *dataset.Set) int {
	if schema := d.Schema(); !schema.Sparse {
		return max(16, dataset.SegmentRows(schema.Cols))
	}
	return d.PassRows()
}

var errOverflow = &matrix.ShapeError{Problem: "the values are so large that their sums overflow; divide the data by a constant"}

// sharpen sums the columns again about their means, if that is needed.
func (f *fit) sharpen(ctx context.Context, d *dataset.Set, p *Program, m *moments) error {
	for j, s := range m.columns {
		// A gene that is left out may have zeros where no other has, and so no logarithm.
		if s.square*0 != 0 && (p.left == nil || p.left[j] == 0) {
			return errOverflow
		}
	}
	if !m.cancels() {
		return nil
	}
	origin := make([]float64, len(m.columns))
	for j := range origin {
		origin[j], _ = m.changed(j, 0)
	}
	about, err := f.survey(ctx, d, p, func(s *surveyor, weight float64) *matrix.CellError { return s.addAbout(origin, weight) })
	for j, s := range about.columns {
		zeros := m.count - s.cells
		if zeros < 16*convention.Eps*m.count {
			zeros = 0
		}
		m.columns[j].value, m.columns[j].square = s.value-zeros*origin[j], s.square+zeros*origin[j]*origin[j]
	}
	m.origin = origin
	return err
}

// eachRow makes a pass on one thread, over the complete rows that some filters keep.
// The rows are dense.
func (f *fit) eachRow(ctx context.Context, filters List, use func(*Work)) error {
	p := filters.Compile()
	p.counts, p.dense = true, true
	w := p.NewWork()
	f.data.Repeat(ctx)
	return f.data.Each(ctx, dataset.Segments{Threads: 1}, func(_ int, b matrix.Block, first int) error {
		if err := f.guard.check(b.Values, first); err != nil {
			return err
		}
		for i := range b.Len() {
			if fault := w.load(b.Values, i); fault != nil {
				fault.Row = first + i
				return fault
			}
			if w.weight = dataset.Weight(b, i); !w.gaps && w.judge() == passes {
				use(w)
			}
		}
		return nil
	}, nil)
}
