// Package mds places objects so that the distances between them are as near as may
// be to given ones. This is classical multidimensional scaling, also called
// principal coordinates analysis or PCoA (Torgerson, 1952; Gower, 1966).
//
// With D² the squared distances of n objects and H = I - 11ᵀ/n, a fit is the
// algebraically largest eigenvalues λ of B = -H D² H/2, each within the tolerance.
// The coordinates are the eigenvectors times √λ. B is held if it fits in memory,
// and otherwise computed or read anew, in blocks, for each product of the solver.
package mds

import (
	"cmp"
	"context"
	"errors"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/scaling"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/pairwise"
	"github.com/eckart-go/eckart/matrix"
)

// Distance says where the distances come from.
type Distance string

// The distances. All but Given are computed from two rows x and y.
const (
	// Given says that the table is the distances. It may be one triangle, and its
	// rows may be in another order than its columns if they have the same names.
	Given      Distance = "given"
	Euclidean  Distance = "euclidean"   // |x - y|, which gives PCA's scores
	BrayCurtis Distance = "bray-curtis" // Σ|x - y|/Σ(x + y), for amounts
	Jaccard    Distance = "jaccard"     // of the columns that are above 0 in either row, the share that are so in only one
)

var kind = scaling.Kind{Name: "mds", Prefix: "PCo", Functions: []string{scaling.Given, pairwise.Euclidean, pairwise.BrayCurtis, pairwise.Jaccard}}

// Options configure a fit.
type Options struct {
	// K is the number of axes, by default 10. A fit keeps fewer if fewer eigenvalues are positive.
	K int
	// Distance is by default Given for a table that evidently relates objects to
	// each other, and Euclidean for measurements. A table of counts or shares could
	// take several, and gives a [*matrix.AmbiguityError].
	Distance Distance

	// These are for distances that are computed from rows.
	Preprocess matrix.Preprocess
	Scale      bool           // divide each column by its standard deviation; for Euclidean alone
	Missing    matrix.Missing // rows can be dropped, or gaps taken as zeros
	// Matrix, if it is "rows", says that they are the observations, though the file
	// looks like distances, or seems to have a row for each gene or taxon.
	Matrix string

	// Landmarks, if not 0, uses only the distances to so many random objects, by
	// the Nyström method. The error is then measured, and not held to Tol.
	Landmarks int
	// Tol is the relative error allowed in an eigenvalue. The default is 1e-6, or
	// 1e-4 for float32 and float16 data.
	Tol  float64
	Seed uint64 // for the landmarks and the solver's start

	Threads  int   // 0 for every processor; the result does not depend on it
	Memory   int64 // in bytes; 0 for three quarters of the machine's
	Progress matrix.Progress
}

func (o Options) shared() scaling.Options {
	return scaling.Options{Preprocess: o.Preprocess, Scale: o.Scale, Missing: o.Missing, Matrix: o.Matrix, Problem: pairwise.Problem{
		K: o.K, Landmarks: o.Landmarks, Indefinite: o.Distance != Euclidean, Tol: o.Tol, Seed: o.Seed, Threads: o.Threads, Progress: o.Progress,
	}}
}

func (o Options) check() error {
	switch {
	case o.Scale && o.Distance != "" && o.Distance != Euclidean:
		return matrix.OptionErrorf("Scale", "it is for Euclidean distances between rows, and these distances are %s", o.Distance)
	case o.Distance == Given && o.Matrix != "":
		return matrix.OptionErrorf("Matrix", "given distances are no observations")
	case o.Distance == Given && o.Preprocess != matrix.Preprocess{}:
		return matrix.OptionErrorf("Distance", "the table is distances already, so it has no rows to preprocess")
	}
	return cmp.Or(convention.CheckChoice("Distance", o.Distance, Given, Euclidean, BrayCurtis, Jaccard), o.shared().Check())
}

// Need returns about the least memory of a fit to such rows, beside the rows.
func (o Options) Need(schema matrix.Schema, stored int) float64 {
	schema.Stored = max(schema.Stored, stored)
	return o.shared().Need(schema, o.Distance == Given)
}

// Fit finds the principal coordinates of the rows of x. If x is a [matrix.Table],
// the model keeps its names.
func Fit(ctx context.Context, x matrix.Matrix, opts Options) (*Model, error) {
	return FitStream(ctx, matrix.TableOf(x).Stream(), opts)
}

// FitStream is [Fit] for a stream of rows without weights. A whole matrix of Given
// distances need not fit in memory. Other rows are held, as sparse ones if nearly all their values are 0.
func FitStream(ctx context.Context, stream matrix.Stream, opts Options) (*Model, error) {
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	data, err := dataset.Open(ctx, stream)
	if err = cmp.Or(opts.check(), err); err != nil {
		return nil, err
	}
	var t *table
	if opts.Distance == "" || opts.Distance == Given {
		if t, err = openTable(ctx, data); err != nil {
			return nil, err
		}
	}
	guessed := opts.Distance == ""
	var why []matrix.Remark
	if guessed {
		if opts.Distance, why, err = t.guess(opts); err == nil {
			err = opts.check()
		}
		if err != nil {
			return nil, err
		}
	}
	var m *Model
	if opts.Distance == Given {
		m, err = t.fit(ctx, opts)
	} else {
		m, err = fitRows(ctx, data, opts, guessed)
	}
	if fault, ok := errors.AsType[notDistances](err); ok {
		if err = fault.error; guessed {
			err = t.stop(columns.LikeDistances + ", but " + err.Error())
		}
	}
	if err != nil {
		return nil, err
	}
	m.axes.Add(why...)
	if err := m.judgeNegative(guessed); err != nil {
		return nil, err
	}
	return m, nil
}

func fitRows(ctx context.Context, data *dataset.Set, opts Options, guessed bool) (*Model, error) {
	rows, err := scaling.ReadRows(ctx, kind, data, string(opts.Distance), opts.shared())
	if err == nil && guessed {
		err = rows.CheckUnits("Options.Distance euclidean")
	}
	if err != nil {
		return nil, err
	}
	axes, err := rows.Fit(ctx, func([]float64) {})
	if err != nil {
		return nil, err
	}
	if opts.Distance == Euclidean {
		axes.Negative = pairwise.Negative{Counted: true}
	}
	return newModel(axes), nil
}

// judgeNegative speaks of negative eigenvalues that are as large as an axis.
func (m *Model) judgeNegative(guessed bool) error {
	a := m.axes
	size := -a.Negative.Least
	if a.Landmarks > 0 { // eigenvalues grow with the number of objects
		size *= float64(a.Rows) / float64(a.Landmarks)
	}
	if guessed && size > a.Values[0] {
		return &matrix.AmbiguityError{
			Saw:      columns.LikeDistances + ", but its negative eigenvalues are larger than its positive ones, as they are for similarities; " + convert,
			Readings: []matrix.Reading{{If: "they are distances all the same", Use: "Options.Distance given"}},
		}
	}
	for i, value := range a.Values {
		if value < size {
			remark := matrix.Decision.Remark("negative-eigenvalues", "the distances are not Euclidean, and an eigenvalue of %.4g is larger in size than those from axis %d on; those axes show less than the distortion", -size, i+1)
			if i < 2 { // the map itself
				remark.Level = matrix.Warning
			}
			a.Add(remark)
			break
		}
	}
	return nil
}
