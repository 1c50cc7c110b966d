package steps

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/matrix"
)

// selection is some of the columns. The zero value is all of them.
type selection struct {
	kept  []int   // rising
	place []int32 // of each column among those, or -1
}

// loadSelection is the selection of a model file. Its array shows that the file is as
// large as it says, before anything of that size is made.
func loadSelection(f *container.File, c matrix.Contract) selection {
	if c.Kept == nil {
		return selection{}
	}
	marks := container.Get[uint8](f, keptArray, c.Cols)
	if f.Err() != nil {
		return selection{}
	}
	s := selectionOf(c.Kept, c.Cols)
	if !slices.Equal(marks, s.marks()) {
		f.Damaged("its lists of the kept columns disagree")
	}
	return s
}

const keptArray = "kept"

// marks returns 1 for each kept column.
func (s selection) marks() []uint8 {
	marks := make([]uint8, len(s.place))
	for _, j := range s.kept {
		marks[j] = 1
	}
	return marks
}

// selector is a step that leaves out columns. Of several, the last decides.
type selector interface{ picks() selection }

func selectionOf(kept []int, cols int) selection {
	if kept == nil || len(kept) == cols {
		return selection{}
	}
	s := selection{kept, slices.Repeat([]int32{-1}, cols)}
	for at, j := range kept {
		s.place[j] = int32(at)
	}
	return s
}

func (s selection) picks() selection { return s }

func (s selection) join(p *Program) {
	if s.kept != nil {
		p.selection = s
	}
}

// width returns how many of so many columns are kept.
func (s selection) width(cols int) int { return cmp.Or(len(s.kept), cols) }

// narrow leaves a row with the kept columns.
func (s selection) narrow(r *row) {
	values := r.values
	switch {
	case s.kept == nil || len(values) == 0:
	case r.indices == nil:
		for at, j := range s.kept {
			values[at] = values[j]
		}
		r.values = values[:len(s.kept)]
	default:
		r.ownIndices = slices.Grow(r.ownIndices[:0], len(values))
		own := r.ownIndices[:findKept(r.ownIndices[:len(values)], r.indices, s.place)]
		for at, t := range own {
			own[at], values[at] = s.place[r.indices[t]], values[t]
		}
		r.indices, r.values = own, values[:len(own)]
	}
}

// findKept lists the entries whose columns have a place, and returns their number.
// It has no branch on that, which could not be foreseen.
func findKept(list, indices, place []int32) (n int) {
	for t, j := range indices {
		at := place[j]
		list[n] = int32(t)
		n += int(^uint32(at) >> 31)
	}
	return n
}

// chosen keeps the genes that the reader was asked for.
type chosen struct {
	omits
	selection
}

func (chosen) Name() string                          { return "columns" }
func (chosen) Set(*matrix.Preprocess)                {}
func (s chosen) from(matrix.Preprocess) (Step, bool) { return s, false }
func (chosen) store() []container.Array              { return nil }

func (chosen) load(f *container.File, c matrix.Contract) Step {
	return chosen{selection: loadSelection(f, c)}
}

// topVariable keeps the columns that vary most.
type topVariable struct {
	omits
	selection
	most         int
	byDispersion bool
}

func (topVariable) Name() string { return "top_variable" }

func (s topVariable) Set(p *matrix.Preprocess) {
	if p.TopVariable = s.most; s.byDispersion {
		p.VariableBy = matrix.ByDispersion
	}
}

func (topVariable) from(p matrix.Preprocess) (Step, bool) {
	return topVariable{most: p.TopVariable, byDispersion: p.VariableBy == matrix.ByDispersion}, p.TopVariable > 0
}

func (s topVariable) store() []container.Array {
	return []container.Array{number(s.Name(), int64(s.most)), number("by_dispersion", map[bool]int64{true: 1}[s.byDispersion])}
}

func (s topVariable) load(f *container.File, c matrix.Contract) Step {
	return topVariable{
		selection: loadSelection(f, c),
		most:      int(loadNumber[int64](f, s.Name())), byDispersion: loadNumber[int64](f, "by_dispersion") != 0,
	}
}

// among returns the most variable of some columns, in rising order. Of equals it
// takes the first, and it takes none that is constant.
func (s topVariable) among(candidates []int, m *moments) []int {
	score := make([]float64, len(m.columns))
	for _, j := range candidates {
		if _, score[j] = m.changed(j, 1); score[j] == 0 {
			score[j] = math.NaN()
		}
	}
	if s.byDispersion {
		dispersions(score, candidates, m)
	}
	top := slices.DeleteFunc(slices.Clone(candidates), func(j int) bool { return math.IsNaN(score[j]) })
	slices.SortStableFunc(top, func(a, b int) int { return cmp.Compare(score[b], score[a]) })
	top = top[:min(len(top), s.most)]
	slices.Sort(top)
	return top
}

// checkDispersions reports a column whose variance over its mean is no measure of anything.
func (f *fit) checkDispersions(genes []int, m *moments) error {
	for _, j := range genes {
		mean, variance := m.unlogged(j)
		switch overflows := m.columns[j].unloggedSquare > math.MaxFloat64; {
		case overflows && f.Values == matrix.ValuesLogged:
			return matrix.OptionErrorf("Values", "column %s has values that are too large to be logarithms; if they are counts, use Options.Values counts", columns.Name(f.schema.Names, j))
		case overflows:
			return errOverflow
		case mean < 0 || mean == 0 && variance > 0:
			return matrix.OptionErrorf("VariableBy", "a dispersion is for counts, and column %s has negative values; use Options.VariableBy variance", columns.Name(f.schema.Names, j))
		}
	}
	return nil
}

// dispersions replaces the scores by Seurat's (Satija et al., 2015; Macosko et al.,
// 2015). A gene's dispersion is ln(variance/mean) of the values before their
// logarithm. Its score is that, standardized among the genes of like expression:
// in one of 20 equal bins of ln(1 + mean). A gene alone in its bin scores 1, as in scanpy.
func dispersions(score []float64, genes []int, m *moments) {
	const bins = 20
	level, low, high := make([]float64, len(score)), math.Inf(1), math.Inf(-1)
	for _, j := range genes {
		mean, variance := m.unlogged(j)
		level[j] = math.Log1p(mean)
		if low, high = min(low, level[j]), max(high, level[j]); !math.IsNaN(score[j]) && variance > 0 {
			score[j] = math.Log(variance / mean)
		} else {
			score[j] = math.NaN()
		}
	}
	var members [bins][]int
	for _, j := range genes {
		bin := 0
		if level[j] > low { // a bin has its upper edge
			bin = min(bins, int(math.Ceil(bins*(level[j]-low)/(high-low)))) - 1
		}
		if !math.IsNaN(score[j]) {
			members[bin] = append(members[bin], j)
		}
	}
	for _, bin := range members {
		values := make([]float64, len(bin))
		for i, j := range bin {
			values[i] = score[j]
		}
		mean, deviation := stat.MeanStdDev(values, nil)
		for _, j := range bin {
			switch {
			case len(bin) == 1:
				score[j] = 1
			case deviation == 0:
				score[j] = 0
			default:
				score[j] = (score[j] - mean) / deviation
			}
		}
	}
}
