// Package steps holds the preprocessing of [matrix.Preprocess]: an ordered list
// of steps, which [Fit] learns and a [Program] applies.
package steps

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Step is one change to the rows. It may leave out rows or columns, and may move
// zeros. One that can run on remote rows keeps what it learnt in exported fields.
type Step interface {
	// Name is the step's name in a model file.
	Name() string
	// Set turns the step on in p.
	Set(p *matrix.Preprocess)
	// Undo reverses the step on a dense row of the variables, as far as it can. It
	// reports whether the steps before it can be undone too.
	Undo(row []float64) bool

	// from returns the step as p asks for it, having learnt nothing, and whether p does.
	from(p matrix.Preprocess) (Step, bool)
	// join adds the step's work to the stages of a program.
	join(p *Program)
}

// stored is a step with numbers of its own.
type stored interface {
	// store returns the arrays that a model file holds for the step.
	store() []container.Array
	// load returns the step with what store saved.
	load(f *container.File, c matrix.Contract) Step
}

// Known lists every step, in the order in which they apply.
var Known = List{
	minGenes{}, minCells{}, maxGenes{}, maxMito{},
	total{}, hellinger{}, clr{}, vst{}, log1p{},
	chosen{}, topVariable{},
	tfidf{}, l2{}, clip{},
}

// Portable lists the steps that can be sent to remote rows.
var Portable = List{total{}, hellinger{}, log1p{}, tfidf{}, l2{}}

// Passes and Parts are as in package solve, for those of them that learn.
var (
	Passes = []dataset.Pass{countPass{}}
	Parts  = []dataset.Part{&counts{}}
)

// List is some steps, in order. An empty one changes nothing.
type List []Step

// option is a field of [matrix.Preprocess], and whether it is in use.
type option struct {
	name string
	set  bool
}

func firstSet(options ...option) string {
	for _, o := range options {
		if o.set {
			return o.name
		}
	}
	return ""
}

// Check reports values that are out of range, and steps that do not go together.
func Check(p matrix.Preprocess) error {
	if name := firstSet(option{"MinGenes", p.MinGenes < 0}, option{"MaxGenes", p.MaxGenes < 0}, option{"MinCells", p.MinCells < 0}, option{"TopVariable", p.TopVariable < 0},
		option{"Clip", !(p.Clip >= 0) || math.IsInf(p.Clip, 0)}, option{"Pseudocount", !(p.Pseudocount >= 0) || math.IsInf(p.Pseudocount, 0)}); name != "" {
		return matrix.OptionErrorf(name, "give a positive number, or 0 for none")
	}
	whole := []option{{"Hellinger", p.Hellinger}, {"CLR", p.CLR}, {"VST", p.VST}}
	for i, o := range whole {
		rivals := slices.Concat(whole[i+1:], []option{{"Normalize total", p.Normalize == matrix.NormTotal}, {"Log1p", p.Log1p}, {"Values logged", p.Values == matrix.ValuesLogged},
			{"TFIDF", p.TFIDF}, {"VariableBy dispersion", i > 0 && p.TopVariable > 0 && p.VariableBy == matrix.ByDispersion}})
		if rival := firstSet(rivals...); o.set && rival != "" {
			return matrix.OptionErrorf(o.name, "it normalizes and transforms counts by itself, so it does not go with Options.%s", rival)
		}
	}
	switch {
	case !(p.MaxMito >= 0 && p.MaxMito <= 1):
		return matrix.OptionErrorf("MaxMito", "%g is out of range; give a share, such as 0.05", p.MaxMito)
	case p.MaxMito > 0 && p.Values == matrix.ValuesLogged:
		return matrix.OptionErrorf("MaxMito", "it needs the counts, and the values are logged; name the counts with Options.Layer")
	case p.MaxGenes > 0 && p.MaxGenes <= p.MinGenes:
		return matrix.OptionErrorf("MaxGenes", "no cell has under %d genes and also %d or more, as Options.MinGenes asks", p.MaxGenes, p.MinGenes)
	case p.Pseudocount > 0 && !p.CLR:
		return matrix.OptionErrorf("Pseudocount", "it goes with Options.CLR")
	}
	return cmp.Or(convention.CheckChoice("Normalize", p.Normalize, matrix.NormL2, matrix.NormTotal),
		convention.CheckChoice("VariableBy", p.VariableBy, matrix.ByVariance, matrix.ByDispersion), CheckValues(p.Values))
}

// CheckValues reports an unknown word for what the values are.
func CheckValues(v matrix.Values) error {
	return convention.CheckChoice("Values", v, matrix.ValuesCounts, matrix.ValuesLogged)
}

// Unportable returns the first option of p that only a PCA of rows on this machine
// can have, or "".
func Unportable(p matrix.Preprocess) string {
	return firstSet(option{"MinGenes", p.MinGenes > 0}, option{"MinCells", p.MinCells > 0}, option{"MaxGenes", p.MaxGenes > 0}, option{"MaxMito", p.MaxMito > 0},
		option{"CLR", p.CLR}, option{"VST", p.VST}, option{"TopVariable", p.TopVariable > 0}, option{"Clip", p.Clip > 0})
}

// CheckPortable is [Check] for a method that takes only the [Portable] steps.
func CheckPortable(p matrix.Preprocess) error {
	if name := Unportable(p); name != "" {
		return matrix.OptionErrorf(name, "only a PCA of rows on one machine has this step, and not a summary or another method; with Options.NoCenter a PCA is their SVD")
	}
	return Check(p)
}

// Select returns the steps that p asks for, which have learnt nothing yet.
func Select(p matrix.Preprocess) (list List) {
	for _, step := range Known {
		if step, asked := step.from(p); asked {
			list = append(list, step)
		}
	}
	return list
}

// Preprocess is the reverse of [Select].
func (l List) Preprocess() (p matrix.Preprocess) {
	for _, step := range l {
		step.Set(&p)
	}
	return p
}

// Named returns the options of those of the named steps that are for counts, but not
// their limits.
func Named(names []string) (p matrix.Preprocess) {
	for _, step := range (List{minGenes{least: 1}, maxGenes{limit: 2}, maxMito{limit: 1}, total{}, hellinger{}, clr{}, vst{}, log1p{}}) {
		if slices.Contains(names, step.Name()) {
			step.Set(&p)
		}
	}
	return p
}

// WholeRows reports whether any of the steps of p looks at all of a cell's genes.
func WholeRows(p matrix.Preprocess) bool {
	return p.Normalize == matrix.NormTotal && p.Values != matrix.ValuesLogged || p.Hellinger || p.CLR || p.VST || Filters(p)
}

// Filters reports whether the steps of p may leave out rows.
func Filters(p matrix.Preprocess) bool { return p.MinGenes > 0 || p.MaxGenes > 0 || p.MaxMito > 0 }

// Kept returns the columns that are the variables, or nil if all are.
func (l List) Kept() (kept []int) {
	for _, step := range l {
		if step, ok := step.(selector); ok && step.picks().kept != nil {
			kept = step.picks().kept
		}
	}
	return kept
}

// Undo reverses the steps on a dense row, from the last back to the first one
// that cannot be undone.
func (l List) Undo(row []float64) {
	for _, step := range slices.Backward(l) {
		if !step.Undo(row) {
			return
		}
	}
}

// Loses says what [List.Undo] cannot restore, if anything.
func (l List) Loses() string {
	switch p := l.Preprocess(); {
	case p.Normalize != matrix.NormNone || p.VST:
		return "the model normalizes its rows, so they come back normalized"
	case p.Hellinger:
		return "the model takes shares of each row's total, so rows come back as shares"
	case p.CLR:
		return "the model takes ratios, so each row comes back divided by its geometric mean"
	}
	return ""
}

// Names lists the steps.
func (l List) Names() []string {
	names := []string{}
	for _, step := range l {
		names = append(names, step.Name())
	}
	return names
}

// Arrays returns what a model file must hold beside the Names and the contract.
func (l List) Arrays() (arrays []container.Array) {
	for _, step := range l {
		if step, ok := step.(stored); ok {
			arrays = append(arrays, step.store()...)
		}
	}
	if p := l.Compile(); p.kept != nil {
		arrays = append(arrays, container.NewArray(keptArray, p.marks()))
	}
	return arrays
}

// Load restores the steps of a contract from a model file. It refuses a step, or
// an order of steps, that this release does not know.
func Load(f *container.File, c matrix.Contract) (list List, err error) {
	for _, step := range Known {
		if !slices.Contains(c.Steps, step.Name()) {
			continue
		}
		if own, ok := step.(stored); ok {
			step = own.load(f, c)
		}
		list = append(list, step)
	}
	if !slices.Equal(list.Names(), c.Steps) || slices.Contains(c.Steps, total{}.Name()) && slices.Contains(c.Steps, l2{}.Name()) {
		return nil, &matrix.ModelError{Problem: fmt.Sprintf("this release does not know the preprocessing steps %q; upgrade Eckart", c.Steps)}
	}
	if f.Err() == nil && (Check(list.Preprocess()) != nil || !slices.Equal(list.Kept(), c.Kept)) {
		f.Damaged("its preprocessing steps contradict each other")
	}
	return list, f.Err()
}

// number stores one number as an array.
func number[T float64 | int64](name string, v T) container.Array {
	return container.NewArray(name, []T{v})
}

// loadNumber is the reverse of [number]. No step has a negative one.
func loadNumber[T float64 | int64](f *container.File, name string) T {
	v := append(container.Get[T](f, name, 1), 0)[0]
	if v < 0 {
		f.Damaged(name + " is negative")
	}
	return v
}

// find returns the error for the first bad value of a row, or nil.
func find(indices []int32, values []float64, bad func(float64) bool, problem string) *matrix.CellError {
	if t := slices.IndexFunc(values, bad); t >= 0 {
		return &matrix.CellError{Column: dataset.ColumnOf(indices, t), Value: values[t], Problem: problem}
	}
	return nil
}
