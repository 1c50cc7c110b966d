package steps

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

const task = "preprocessing"

// Options say what to learn.
type Options struct {
	matrix.Preprocess
	Scale   bool    // whether the variables are to be scaled
	DDOF    float64 // of their standard deviations
	Samples bool    // whether a row with no composition is a fault
	Threads int
}

// Fitted is steps that have learnt, with the rows that they give.
type Fitted struct {
	List List
	Rows *dataset.Set
	// Scale, unless it is nil, is what the variables of Rows have been divided by.
	// Clipped ones are scaled by the deviations that they had before.
	Scale []float64
	run.Log
}

// fit is the learning of one list.
type fit struct {
	Options
	Fitted
	data   *dataset.Set
	schema matrix.Schema
	guard  guard
}

// Fit learns the steps that the options ask for. The filters, the choice of columns
// and clipping share one pass. They take a second if leaving out rare genes changed
// the cells' totals, or if large means cost the variances their digits.
func Fit(ctx context.Context, d *dataset.Set, o Options) (*Fitted, error) {
	f := &fit{Options: o, Fitted: Fitted{List: Select(o.Preprocess), Rows: d}, data: d, schema: d.Schema()}
	f.guard = guardOf(o.Preprocess, f.schema)
	f.guard.Shares = o.Samples && (o.CLR || o.Hellinger) && o.MinGenes == 0
	if err := CheckRows(o.Preprocess, d); err != nil {
		return nil, err
	}
	if o.Values == matrix.ValuesLogged && (o.Log1p || o.Normalize == matrix.NormTotal) {
		f.Add(matrix.Decision.Remark("logged-already", "the values are taken as normalized and logged, so that is not done again").See("Values"))
	}
	var err error
	if Unportable(o.Preprocess) == "" && f.schema.Chosen == nil {
		err = f.learnPortable(ctx)
	} else {
		err = f.learn(ctx)
	}
	return &f.Fitted, dataset.Locate(d, err)
}

// Whole returns the rows with all their genes, if some were picked from a file of
// counts and the steps of p measure a cell by all. Otherwise it returns the stream.
func Whole(p matrix.Preprocess, stream matrix.Stream) matrix.Stream {
	if data, ok := stream.(matrix.Dataset); ok && WholeRows(p) && data.Abilities().Whole != nil {
		return data.Abilities().Whole
	}
	return stream
}

// CheckRows reports rows that the steps of p cannot be applied to.
func CheckRows(p matrix.Preprocess, d *dataset.Set) error {
	if name := Unportable(p); name != "" && d.Remote() != nil {
		return matrix.OptionErrorf(name, "this step does not run on a cluster; fit on one machine, which needs no more memory for more rows")
	}
	if d.Schema().Picked && WholeRows(p) {
		return matrix.ShapeErrorf("a cell's total is over all its genes, and only those that were picked are at hand; " +
			"a PCA or an SVD of the files themselves reads the others too")
	}
	return nil
}

// Over returns the rows after [Portable] steps that need not learn.
func Over(d *dataset.Set, p matrix.Preprocess) (List, *dataset.Set) {
	list := Select(p)
	return list, list.over(d, guardOf(p, d.Schema()))
}

func (l List) over(d *dataset.Set, g guard) *dataset.Set {
	if len(l) == 0 {
		return d
	}
	return d.Map(Guarded{l, g})
}

// learnPortable changes sparse rows that are in memory once, and others in each pass.
func (f *fit) learnPortable(ctx context.Context) (err error) {
	d := f.data
	if at := indexOf[tfidf](f.List); at >= 0 {
		if f.List[at], err = learnIDF(ctx, d, f.Threads); err != nil {
			return err
		}
	}
	if len(f.List) == 0 || !f.schema.Sparse || d.Held() == nil {
		f.Rows = f.List.over(d, f.guard)
		return nil
	}
	if err := f.guard.check(d.Held(), 0); err != nil {
		return err
	}
	if err := run.Take(ctx, task, Memory(f.Preprocess, d.Schema(), dataset.Stored(d.Held()))); err != nil {
		return err
	}
	changed, err := f.List.Apply(f.Threads, d.Held(), 0)
	f.Rows = d.With(changed)
	return err
}

// Memory returns the bytes that [Fit] draws for rows in memory that store so many entries.
func Memory(p matrix.Preprocess, schema matrix.Schema, stored int) float64 {
	switch {
	case Unportable(p) != "":
		return learningBytes * float64(schema.Cols)
	case !schema.Sparse || Select(p) == nil:
		return 0
	}
	return 8 * float64(stored+schema.Rows)
}

// learningBytes is what [fit.learn] needs for each column: the sums of two surveys,
// the scores and the lists of the selections.
const learningBytes = 2*surveyBytes + 8*8

func indexOf[S Step](l List) int {
	return slices.IndexFunc(l, func(step Step) bool { _, is := step.(S); return is })
}

// before returns the steps that apply before a kind of step, whether or not l has one.
func before[S Step](l List) List {
	later := Known[indexOf[S](Known):].Names()
	return slices.DeleteFunc(slices.Clone(l), func(step Step) bool { return slices.Contains(later, step.Name()) })
}

func (f *fit) learn(ctx context.Context) error {
	if err := run.Take(ctx, task, learningBytes*float64(f.schema.Cols)); err != nil {
		return err
	}
	if at := indexOf[maxMito](f.List); at >= 0 {
		step, err := f.List[at].(maxMito).among(f.schema.Names)
		if err != nil {
			return err
		}
		f.List[at] = step
	}
	m, err := f.learnValues(ctx)
	if err == nil {
		err = f.choose(m)
	}
	if err != nil {
		return err
	}
	// Clipping can be learnt from the same sums, unless other steps come between.
	done := before[tfidf](f.List)
	if at := len(done); at == indexOf[clip](f.List) {
		kept := done.Kept()
		if kept == nil {
			kept = columns.Count(f.schema.Cols)
		}
		f.Rows, err = f.change(ctx, f.data, slices.Concat(done, f.learnClip(kept, m)), m)
		return err
	}
	if f.Rows, err = f.change(ctx, f.data, done, m); err != nil {
		return err
	}
	return f.learnRest(ctx, len(done))
}

// learnValues learns the steps up to the logarithm. It returns the moments of the
// rows after them, or nil if no step needs those.
func (f *fit) learnValues(ctx context.Context) (m *moments, err error) {
	survey := func(l List) { m, err = f.survey(ctx, f.data, l.Compile(), (*surveyor).add) }
	current := false
	if at := indexOf[minCells](f.List); at >= 0 {
		if current = !f.CLR && !f.VST; current { // in the hope that no rare gene has a count
			survey(before[chosen](f.List))
		} else {
			survey(before[total](f.List))
		}
		if err != nil {
			return nil, err
		}
		step := f.List[at].(minCells)
		step.left = make([]uint8, f.schema.Cols)
		for j, s := range m.columns {
			if s.cells < float64(step.least) {
				step.left[j], current = 1, current && s.cells == 0
			}
		}
		if f.List[at] = step; m.rows[passes]+m.rows[manyGenes]+m.rows[muchMito] < 2 {
			if err := f.checkCells(m); err != nil { // a single row may pass, by its weight
				return nil, err
			}
		}
	}
	if at := indexOf[clr](f.List); at >= 0 && f.Pseudocount == 0 {
		f.List[at], err = f.learnPseudocount(ctx, f.List[:at])
	} else if at := indexOf[vst](f.List); at >= 0 {
		f.List[at], err = f.learnVST(ctx, f.List[:at])
	}
	spreads := f.TopVariable > 0 || f.Clip > 0
	if err == nil && !current && (spreads || Filters(f.Preprocess)) {
		survey(before[chosen](f.List))
	}
	if err == nil && m != nil {
		err = f.checkCells(m)
	}
	if err == nil && spreads {
		err = f.sharpen(ctx, f.data, before[chosen](f.List).Compile(), m)
	}
	return m, err
}

// checkCells says which rows the filters left out, and refuses if too few remain.
func (f *fit) checkCells(m *moments) error {
	all, worst := 0, fewGenes
	var reasons []string
	for v, n := range m.rows {
		if all += n; n == 0 || verdict(v) == passes {
			continue
		}
		if n > m.rows[worst] {
			worst = verdict(v)
		}
		reasons = append(reasons, run.Grouped(n)+" with "+[verdicts]string{
			fewGenes: "under " + run.Counted(f.MinGenes, "gene"), manyGenes: run.Counted(f.MaxGenes, "gene") + " or more",
			muchMito: fmt.Sprintf("%.6g%% or more of mitochondrial counts", 100*f.MaxMito),
		}[v])
	}
	text := fmt.Sprintf("%s of %s: %s", run.Grouped(all-m.rows[passes]), run.Counted(all, "cell"), strings.Join(reasons, ", "))
	option := [verdicts]string{fewGenes: "MinGenes", manyGenes: "MaxGenes", muchMito: "MaxMito"}[worst]
	switch {
	case reasons != nil && m.rows[passes] < 2:
		return matrix.OptionErrorf(option, "the filters leave out %s; give a limit that suits the data, or 0 for none", text)
	case m.incomplete > 0 && m.rows[passes]-m.incomplete < 2:
		return m.gap
	case m.count <= 1:
		return matrix.ShapeErrorf("the steps need at least two rows, whose weights add up to more than 1; if the observations are in columns, transpose the data")
	case reasons != nil:
		f.Add(matrix.Decision.Remark("cells-filtered", "left out %s", text).See(option))
	}
	if m.incomplete > 0 && (f.TopVariable > 0 || f.Clip > 0) {
		f.Add(matrix.Warning.Remark("steps-skip-rows", "the columns' spreads were measured without %s", run.Counted(m.incomplete, "incomplete row")).See("Missing"))
	}
	return nil
}

// choose settles the variables.
func (f *fit) choose(m *moments) error {
	cols := f.schema.Cols
	kept := slices.Clone(f.schema.Chosen)
	if kept == nil {
		kept = columns.Count(cols)
	}
	if at := indexOf[minCells](f.List); at >= 0 {
		step, had := f.List[at].(minCells), len(kept)
		if kept = slices.DeleteFunc(kept, func(j int) bool { return step.left[j] != 0 }); len(kept) == 0 {
			return matrix.OptionErrorf("MinCells", "no gene is counted in %s; give fewer, or 0 to keep them all", run.Counted(f.MinCells, "cell"))
		}
		if len(kept) < had {
			f.Add(matrix.Decision.Remark("genes-filtered", "left out %s of %s, for being counted in under %s",
				run.Grouped(had-len(kept)), run.Counted(had, "gene"), run.Counted(f.MinCells, "cell")).See("MinCells"))
		}
		step.selection = selectionOf(kept, cols)
		f.List[at] = step
	}
	if f.schema.Chosen != nil {
		f.List = slices.Insert(f.List, len(before[chosen](f.List)), Step(chosen{selection: selectionOf(kept, cols)}))
		f.Add(matrix.Decision.Remark("totals-of-all-genes", "each cell is measured by all its genes, and not only by the %s that were picked", run.Grouped(len(f.schema.Chosen))))
	}
	if at := indexOf[topVariable](f.List); at >= 0 {
		step := f.List[at].(topVariable)
		if step.byDispersion {
			if err := f.checkDispersions(kept, m); err != nil {
				return err
			}
		}
		top := step.among(kept, m)
		if len(top) == 0 {
			return matrix.OptionErrorf("TopVariable", "no column varies")
		}
		if len(top) < len(kept) {
			f.Add(matrix.Decision.Remark("top-variable", "kept the %s most variable of %s, by %s",
				run.Grouped(len(top)), run.Counted(len(kept), "column"), map[bool]string{false: "variance", true: "dispersion"}[step.byDispersion]).See("TopVariable"))
		}
		step.selection = selectionOf(top, cols)
		f.List[at] = step
	}
	return nil
}

// learnClip completes the last step from the moments of some columns. It returns
// that step, and the scaling that goes with it.
func (f *fit) learnClip(kept []int, m *moments) List {
	last := len(f.List) - 1
	step, deviations := f.List[last].(clip).over(kept, m, f.DDOF)
	if f.List[last] = step; !f.Options.Scale {
		return List{step}
	}
	inverse := make([]float64, len(deviations))
	for j, deviation := range deviations {
		inverse[j] = 1 / deviation
	}
	f.Fitted.Scale = deviations
	return List{step, standardize{inverse: inverse}}
}

// learnRest learns the steps from this place on, from the rows that the others gave.
func (f *fit) learnRest(ctx context.Context, from int) (err error) {
	if at := indexOf[tfidf](f.List); at >= 0 {
		if f.List[at], err = learnIDF(ctx, f.Rows, f.Threads); err != nil {
			return err
		}
	}
	if f.Rows = before[clip](f.List)[from:].over(f.Rows, guard{}); f.Clip == 0 {
		return nil
	}
	m, err := f.survey(ctx, f.Rows, &Program{}, (*surveyor).add)
	if err == nil {
		err = f.sharpen(ctx, f.Rows, &Program{}, m)
	}
	if err == nil {
		f.Rows, err = f.change(ctx, f.Rows, f.learnClip(columns.Count(len(m.columns)), m), m)
	}
	return err
}

// change returns the rows of d after some steps. If that alters their shape, they
// are changed once and kept. The moments may be nil if no step is a filter.
func (f *fit) change(ctx context.Context, d *dataset.Set, l List, m *moments) (*dataset.Set, error) {
	p, g := l.Compile(), guard{}
	if m == nil { // no survey has looked at the rows
		g = f.guard
	}
	if !p.reshapes(d.Schema().Sparse) {
		return l.over(d, g), nil
	}
	works, outputs := make([]*Work, par.Threads(f.Threads)), make([]Output, par.Threads(f.Threads))
	return d.Keep(ctx, f.Threads, dataset.Derivation{Columns: p.kept, Element: matrix.Float64, Dense: p.dense,
		Change: func(worker int, b matrix.Block, first int) (out matrix.Block, dropped []int, err error) {
			if err := g.check(b.Values, first); err != nil {
				return out, nil, err
			}
			if works[worker] == nil {
				works[worker] = p.NewWork()
			}
			out.Values, dropped, err = works[worker].Block(&outputs[worker], Sample{Matrix: b.Values}, first, true)
			rest := dropped
			for i, weight := range b.Weights {
				if len(rest) > 0 && rest[0] == i {
					rest = rest[1:]
				} else {
					out.Weights = append(out.Weights, weight)
				}
			}
			return out, dropped, err
		}})
}
