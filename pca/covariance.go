package pca

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/matrix"
)

// Matrix says what the numbers of a table are.
type Matrix string

// The readings of a table. With neither, it is read as rows, unless it has names
// or comes from a file and is evidently a matrix of covariances or distances:
// that gives a [*matrix.AmbiguityError].
const (
	MatrixRows Matrix = "rows" // a row for each observation
	// MatrixCovariance is the covariances or correlations of the columns, of which
	// one triangle may be missing. They do not give the means, so the model cannot
	// be applied to rows, or saved.
	MatrixCovariance Matrix = "covariance"
	// MatrixCorrelation means the same.
	MatrixCorrelation Matrix = "correlation"
)

func (m Matrix) relates() bool { return m == MatrixCovariance || m == MatrixCorrelation }

var errNoMeans = &matrix.ShapeError{Problem: "the fit was to a covariance matrix, which does not give the means that scores need; fit the rows themselves"}

func (o Options) checkMatrix() error {
	switch {
	case !o.Matrix.relates() && o.Observations != 0:
		return &matrix.OptionError{Option: "Observations", Problem: "it says how many rows a covariance matrix came from, so it needs Options.Matrix covariance"}
	case !o.Matrix.relates():
		return convention.CheckChoice("Matrix", o.Matrix, MatrixRows, MatrixCovariance, MatrixCorrelation)
	case o.Choose == RuleCV:
		return errNoRowsToValidate
	case o.Observations < 0 || o.Observations == 1:
		return matrix.OptionErrorf("Observations", "%d is out of range; give 2 or more", o.Observations)
	case o.Observations == 0 && o.Choose != "" && o.Choose != RuleKaiser:
		return matrix.OptionErrorf("Choose", "%s needs the number of rows that the matrix came from; give it as Options.Observations", o.Choose)
	}
	for _, option := range []struct {
		name string
		set  bool
	}{
		{"NoCenter", o.NoCenter}, {"Population", o.Population}, {"Whiten", o.Whiten}, {"UnitOutput", o.UnitOutput},
		{"Normalize", o.Preprocess.Normalize != ""}, {"Log1p", o.Preprocess.Log1p}, {"TFIDF", o.Preprocess.TFIDF}, {"Solver", o.Solver != ""},
		{"Hellinger", o.Preprocess.Hellinger}, {steps.Unportable(o.Preprocess), steps.Unportable(o.Preprocess) != ""},
	} {
		if option.set {
			return &matrix.OptionError{Option: option.name, Problem: "it is for rows, and a covariance matrix does not hold them"}
		}
	}
	return nil
}

// fitCovariance fits the rows of a factor of the matrix, which have its scatter.
func fitCovariance(ctx context.Context, data *dataset.Set, opts Options, problem solve.Problem) (*Model, error) {
	if data.Remote() != nil {
		return nil, &matrix.OptionError{Option: "Matrix", Problem: "a covariance matrix is read on one machine"}
	}
	table, err := data.Hold(ctx)
	if err != nil {
		return nil, err
	}
	if table.Weights != nil {
		return nil, &matrix.ShapeError{Problem: "weights are for rows, and a covariance matrix does not hold them"}
	}
	r, schema, remarks, err := readCovariances(ctx, data, table.Block, opts.Threads)
	if err != nil {
		return nil, err
	}
	cols := schema.Cols
	deviations, err := toCorrelations(r, schema.Names)
	if err != nil {
		return nil, err
	}
	values, factor, err := dense.Eigen(ctx, opts.Threads, r, nil)
	if err != nil {
		return nil, err
	}
	least := values[cols-1]
	if least < -agreement*math.Sqrt(float64(cols)) {
		return nil, matrix.ShapeErrorf("the matrix is not positive semi-definite, so no rows have these covariances: as correlations, its least eigenvalue is %.3g; "+
			"rounding can do that, and so can computing each pair from other rows", least)
	}
	// Without their number, two observations make the singular values standard deviations.
	count := float64(cmp.Or(opts.Observations, 2))
	noise := max(-2*least, schema.Element.Epsilon()*values[0]*(8+math.Sqrt(float64(cols))))
	for i, value := range values {
		if value <= noise {
			value = 0
		} else if opts.Observations > 0 && i >= opts.Observations-1 && value > agreement*math.Sqrt(float64(cols)) {
			return nil, matrix.OptionErrorf("Observations", "%d rows cannot have given this matrix, whose rank is over %d", opts.Observations, i)
		}
		for j, deviation := range deviations {
			factor.Row(i)[j] *= math.Sqrt(value*(count-1)) * deviation
		}
	}
	summary := &solve.Summary{Names: schema.Names, Factor: &solve.Factor{
		Rows: cmp.Or(opts.Observations, cols+1), Count: count, Origin: make([]float64, cols), Offset: make([]float64, cols), F: factor,
	}}
	s, err := solve.FromSummary(ctx, summary, problem)
	if err != nil {
		return nil, err
	}
	for i, value := range s.Values { // the noise of the correlations, along each component
		square := 0.0
		for j, v := range s.Right.Row(i) {
			v *= deviations[j] / s.Scale[j]
			square += noise * (count - 1) * v * v
		}
		if square > 0 {
			s.Errors[i] += square / (value + math.Sqrt(value*value+square))
		}
	}
	m := newModel(s, fitted.ContractOf(schema, nil), nil, opts)
	m.noMeans, m.facts.Reading = true, remarks
	if opts.Observations == 0 {
		m.facts.Rows = 0
	}
	return m.finish(ctx, matrix.Schema{Cols: cols}, opts)
}

// readCovariances returns the square matrix that a table holds, with both triangles,
// the schema of its variables, and what there is to say of the reading.
func readCovariances(ctx context.Context, data *dataset.Set, all matrix.Block, threads int) (*matrix.Dense[float64], matrix.Schema, []matrix.Remark, error) {
	schema, remarks := data.Schema(), slices.Clone(data.Remarks())
	named := matchNames(all.Labels, schema)
	byName := len(named.rows) == schema.Cols
	if !byName && all.Len() != schema.Cols {
		return nil, schema, nil, matrix.ShapeErrorf("a covariance matrix is square, and this has %s and %s", run.Counted(all.Len(), "row"), run.Counted(schema.Cols, "column"))
	}
	if err := run.Check(ctx, "factoring the covariance matrix", dense.EigenMemory(schema.Cols, schema.Cols)); err != nil {
		return nil, schema, nil, err
	}
	var c *matrix.Dense[float64]
	if byName {
		c, schema.Names = named.square(all), named.names
		if named.others != nil {
			remarks = append(remarks, matrix.Decision.Remark("rows-without-columns", "left out the rows of the matrix that have no column: %s", listed(named.others)))
		}
	} else {
		c = dataset.Widen(threads, all.Values)
	}
	mirror(c)
	if rest, kept := withoutEmpty(c); kept != nil {
		var names, empty []string
		for j := range c.Rows {
			if _, keeps := slices.BinarySearch(kept, j); !keeps && schema.Names == nil {
				return nil, schema, nil, matrix.ShapeErrorf("row and column %d of the matrix are empty, as the correlations of a constant are; remove both", j+1)
			} else if !keeps {
				empty = append(empty, schema.Names[j])
			} else if schema.Names != nil {
				names = append(names, schema.Names[j])
			}
		}
		c, schema.Names = rest, names
		remarks = append(remarks, matrix.Decision.Remark("empty-variables", "left out the variables that have only gaps, as the correlations of a constant do: %s", listed(empty)))
	}
	schema.Cols = c.Cols
	return c, schema, remarks, nil
}

// listed quotes the first few names.
func listed(names []string) string {
	const most = 5
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprint(len(names)-most, " more"))
	}
	return strings.Join(quoted, ", ")
}

// agreement is how closely, as correlations, two entries must agree to be one number.
const agreement = 1e-6

// toCorrelations turns covariances into correlations, and returns the standard deviations.
func toCorrelations(c *matrix.Dense[float64], names []string) ([]float64, error) {
	for i := range c.Rows {
		for j, v := range c.Row(i) {
			if v*0 != 0 {
				return nil, matrix.ShapeErrorf("the matrix has no finite number for columns %s and %s", columns.Name(names, i), columns.Name(names, j))
			}
		}
	}
	deviations := make([]float64, c.Rows)
	for i := range c.Rows {
		variance := c.At(i, i)
		if variance < 0 || variance == 0 && slices.ContainsFunc(c.Row(i), func(v float64) bool { return v != 0 }) {
			return nil, matrix.ShapeErrorf("the matrix is not positive semi-definite, so no rows have these covariances: it gives column %s a variance of %g", columns.Name(names, i), variance)
		}
		deviations[i] = math.Sqrt(variance)
		for j := range i + 1 {
			a, b, size := c.At(i, j), c.At(j, i), deviations[i]*deviations[j]
			if math.Abs(a-b) > agreement*size {
				return nil, matrix.ShapeErrorf("a covariance matrix is symmetric, and this has both %g and %g for columns %s and %s", b, a, columns.Name(names, j), columns.Name(names, i))
			}
			if size > 0 {
				c.Row(j)[i] = (a/size + b/size) / 2
				c.Row(i)[j] = c.At(j, i)
			}
		}
	}
	return deviations, nil
}
