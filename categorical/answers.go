package categorical

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// weighAnswers settles the columns and their categories, and finds the share of
// each category and the moments of each amount.
func (f *fit) weighAnswers(ctx context.Context) error {
	if schema := f.data.Schema(); schema.Sparse || schema.Pixels.Bits > 0 || schema.Variants != nil {
		return matrix.ShapeErrorf("a sparse matrix, pictures or genotypes are no table of answers; analyse them with 'eckart pca', or counts with 'eckart ca'")
	}
	all, rows, err := f.survey(ctx)
	if err != nil {
		return err
	}
	if rows < 2 {
		return matrix.ShapeErrorf("the data has %s, and needs at least two", run.Counted(rows, "row"))
	}
	c := f.chooser(rows)
	variables, err := c.choose(all)
	// A column that turns out to be constant takes its gaps with it, so rows may come back.
	for settled := false; err == nil && !settled; {
		if len(variables) == 0 || len(variables) == 1 && f.method == MCA {
			return c.tooFew(len(variables))
		}
		c.adoptVariables(variables)
		var w *weights
		if w, err = f.weigh(ctx); err == nil {
			err = f.checkGaps(w)
		}
		if err == nil {
			variables, settled = c.settle(variables, w)
		}
	}
	return err
}

func (c *chooser) tooFew(variables int) error {
	c.explain()
	problem := fmt.Sprintf("there is too little to analyse, with %s of answers", run.Counted(variables, "column"))
	for _, r := range c.Remarks() {
		problem += "; " + r.String()
	}
	return &matrix.ShapeError{Problem: problem}
}

func (c *chooser) adoptVariables(variables []variable) {
	contract := fitted.ContractOf(c.schema, nil)
	contract.Cols, contract.Names = len(variables), nil
	for _, v := range variables {
		contract.Names, contract.Categories = append(contract.Names, v.name), append(contract.Categories, v.categories)
	}
	c.adopt(contract)
}

// weights is what a pass shows of the rows that take part.
type weights struct {
	rows, dropped, firstGap int
	total                   float64
	of                      []float64 // the weight of the rows that have each column of z
	mean, squares           []float64 // of each amount, and its deviations
	gaps                    []int     // in each column
}

// weigh makes a pass. The amounts' moments are updated row by row, as in West (1979).
func (f *fit) weigh(ctx context.Context) (*weights, error) {
	binding, err := fitted.Bind(f.contract, f.data.Schema())
	if err != nil {
		return nil, err
	}
	width := f.starts[f.contract.Cols]
	w := &weights{of: make([]float64, width), mean: make([]float64, width), squares: make([]float64, width), gaps: make([]int, f.contract.Cols)}
	type segment struct {
		x     matrix.Matrix
		block matrix.Block
		first int
	}
	done, row := make([]segment, par.Threads(f.Threads)), make([]float64, f.contract.Cols)
	return w, f.data.Each(ctx, f.data.CodingSegments(f.Threads), func(worker int, b matrix.Block, first int) error {
		x, err := binding.Rows(b)
		done[worker] = segment{x, b, first}
		return err
	}, func(worker int) error {
		s := done[worker]
		for i := range s.block.Len() {
			s.x.CopyRow(row, i)
			if err := f.addAnswers(w, row, s.first+i, dataset.Weight(s.block, i)); err != nil {
				return binding.Blame(err, 0)
			}
		}
		return nil
	})
}

func (f *fit) addAnswers(w *weights, row []float64, at int, weight float64) error {
	complete := true
	for j, v := range row {
		if v*0 == 0 {
			continue
		}
		_, _, gap := f.cell(j, v, w.mean)
		if math.IsInf(v, 0) || gap && f.Missing == matrix.MissingError {
			return &matrix.CellError{Row: at, Column: j, Value: v}
		}
		w.gaps[j], complete = w.gaps[j]+1, complete && !gap
	}
	if !complete {
		if w.dropped++; w.dropped == 1 {
			w.firstGap = at
		}
		return nil
	}
	if weight == 0 {
		return nil
	}
	w.rows, w.total = w.rows+1, w.total+weight
	for j, v := range row {
		place, _, _ := f.cell(j, v, w.mean)
		if place < 0 || math.IsNaN(v) {
			continue
		}
		if w.of[place] += weight; f.amounts[place] {
			step := v - w.mean[place]
			w.mean[place] += step * (weight / w.of[place])
			w.squares[place] += weight * step * (v - w.mean[place])
		}
	}
	return nil
}

// checkGaps stops a fit that has lost too many rows.
func (f *fit) checkGaps(w *weights) error {
	const share = 5 // by default, at most one row in so many is left out
	switch {
	case floats.Sum(w.squares)*0 != 0 || math.IsInf(w.total, 0):
		return matrix.ShapeErrorf("the values are so large that their sums overflow; divide the data by a constant")
	case w.rows >= 2 && (f.Missing != "" || share*w.dropped <= w.rows+w.dropped):
		return nil
	case w.dropped == 0:
		return matrix.ShapeErrorf("the weights leave %s, and a fit needs at least two", run.Counted(w.rows, "row"))
	}
	worst := slices.Index(w.gaps, slices.Max(w.gaps))
	name := f.contract.Names[worst]
	readings := []string{"no answer is an answer of its own", "Options.Missing category", "that column is of no use", "Options.Exclude " + run.Word(name)}
	if w.rows >= 2 {
		readings = append(readings, "the complete rows will do", "Options.Missing drop")
	}
	return ask(fmt.Sprintf("%s of %s lack an answer, %s of them in column %q", run.Grouped(w.dropped), run.Counted(w.rows+w.dropped, "row"), run.Grouped(w.gaps[worst]), name), readings...)
}

// settle leaves out the categories that are absent or rare, and the columns that
// then do not vary. If there are none of the latter, it completes the fit's weights.
func (c *chooser) settle(variables []variable, w *weights) (kept []variable, settled bool) {
	c.mean, c.scale, c.rank, c.rows = nil, nil, 0, w.rows
	var final []variable
	var rare, filled []string
	for j, v := range variables {
		own, varies := variable{name: v.name}, false
		if v.categories == nil {
			mean, deviation := w.mean[c.starts[j]], math.Sqrt(w.squares[c.starts[j]]/w.total)
			c.mean, c.scale, varies = append(c.mean, mean), append(c.scale, deviation), deviation > 2*convention.Eps*math.Abs(mean)
			if c.rank++; w.gaps[j] > 0 && c.Missing == MissingCategory {
				filled = append(filled, v.name)
			}
		}
		whole := v.categories != nil
		for i, category := range v.categories {
			switch share := w.of[c.starts[j]+i] / w.total; {
			case share == 0:
			case share < c.Rare:
				rare, whole = append(rare, v.name+"="+cmp.Or(category, "(missing)")), false
			default:
				own.categories, c.mean, varies = append(own.categories, category), append(c.mean, share), share < 1
				c.scale, c.rank = append(c.scale, math.Sqrt(share*c.questions())), c.rank+1
			}
		}
		if whole { // its indicators add up to 1
			c.rank--
		}
		if !varies {
			c.decide(constant, v.name)
			continue
		}
		kept, final = append(kept, v), append(final, own)
	}
	if len(kept) < len(variables) {
		return kept, false
	}
	c.adoptVariables(final)
	c.explain()
	if rare != nil {
		c.Add(matrix.Decision.Remark("categories-rare", "left out the categories that have under %g%% of the rows: %s", 100*c.Rare, columns.List(rare)).See("Rare"))
	}
	if filled != nil {
		c.Add(matrix.Decision.Remark("amounts-filled", "a missing amount is given its column's mean in %s", columns.List(filled)).See("Missing"))
	}
	if w.dropped > 0 {
		c.Add(solve.Dropped{Count: w.dropped, First: c.data.Locate(w.firstGap, -1)}.Remarks(w.rows)...)
	}
	return final, true
}

// adviseOnRare warns if one of the first two dimensions is mostly a few rows' answers.
func (f *fit) adviseOnRare(m *Model) {
	const rare = 0.02
	names := m.Names()
	for i := 0; i < min(2, m.K()) && f.method != CA; i++ {
		var leaders []string
		share, vector := 0.0, m.linear.Components.Row(i)
		for _, j := range columns.Largest(vector, 50) {
			if !f.isAmount(j) && f.mean[j] < rare {
				leaders, share = append(leaders, names[j]), share+vector[j]*vector[j]
			}
		}
		if share > 0.5 {
			f.Add(matrix.Warning.Remark("rare-categories-lead", "categories that have under 2%% of the rows make %.0f%% of dimension %d, so it says little of the other rows: %s; Options.Rare 0.02 leaves them out",
				100*share, i+1, columns.List(leaders)))
			return
		}
	}
}
