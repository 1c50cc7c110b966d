package pca

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/analysis/rules"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Rule is a way to choose the number of components. A
// rule whose assumptions the data plainly breaks fails with a
// [*matrix.OptionError].
type Rule string

// The rules.
const (
	// RuleGavishDonoho is the optimal threshold for a signal in white noise.
	RuleGavishDonoho Rule = "gavish-donoho"
	// RuleParallel keeps what exceeds the 95th percentile of uncorrelated data.
	RuleParallel Rule = "parallel"
	// RuleMLE is Minka's evidence for probabilistic PCA; it needs more rows than columns.
	RuleMLE Rule = "mle"
	// RuleKaiser keeps the variances above 1; it needs Scale.
	RuleKaiser Rule = "kaiser"
	// RuleCV keeps the number that best predicts each cell of a held-out row from the
	// row's other cells. It makes ten more fits; see [Model.CrossValidation].
	RuleCV Rule = "cv"
)

var errNoRowsToValidate = RuleCV.refuse("it holds out rows, and they are not at hand in a summary, a covariance matrix or a cluster; choose parallel")

func (o Options) checkRule() error {
	switch {
	case o.Choose == "":
		return nil
	case o.K != 0 || o.Variance != 0:
		return &matrix.OptionError{Option: "Choose", Problem: "it chooses the number of components, which is already given; use one of the two"}
	case o.NoCenter && o.Choose != RuleGavishDonoho && o.Choose != RuleCV:
		return o.Choose.refuse("it assumes centred data")
	}
	return convention.CheckChoice("Choose", o.Choose, RuleGavishDonoho, RuleParallel, RuleMLE, RuleKaiser, RuleCV)
}

func (r Rule) refuse(reason string) error {
	return matrix.OptionErrorf("Choose", "%s does not apply: %s", r, reason)
}

// crossValidate returns the curve of RuleCV for the rows of a fit, or nil under another rule.
func (o Options) crossValidate(ctx context.Context, rows *dataset.Set, problem solve.Problem, s *solve.Spectrum) ([]float64, error) {
	switch {
	case o.Choose != RuleCV:
		return nil, nil
	case rules.MostToValidate(s) < 1:
		return nil, o.Choose.refuse(fmt.Sprintf("it needs at least %d rows, and 2 columns that vary", rules.FewestToValidate))
	}
	return rules.CrossValidate(ctx, rows, problem, s)
}

// choose cuts a model of the whole numerical rank to what the rule keeps.
func (m *Model) choose(ctx context.Context, opts Options) (*Model, error) {
	k, err := m.countByRule(ctx, opts)
	if err != nil {
		return nil, err
	}
	cut, err := m.Truncate(max(1, min(k, m.K())))
	if err != nil {
		return nil, err
	}
	if cut.facts.Rule, cut.validation = opts.Choose, m.validation; k == 0 {
		finding := map[bool]string{false: "stands out from noise", true: "predicts a held-out cell better than its column's mean"}[opts.Choose == RuleCV]
		cut.facts.Add(matrix.Warning.Remark("only-noise", "by the rule %s no component %s; the first is kept all the same", opts.Choose, finding).See("Choose"))
	}
	// The least error is as good as at the end of the curve, and is not that of an exact fit.
	if most := len(m.validation) - 1; most >= 4 && 10*k >= 9*most && m.validation[k] > m.facts.Tol {
		cut.facts.Add(matrix.Warning.Remark("no-clear-rank", "the error of cross-validation keeps falling up to %d of the %d components that could be tried, "+
			"so the data has no clear rank; Options.Choose parallel keeps only those that stand out", k, most))
	}
	return cut, nil
}

func (m *Model) countByRule(ctx context.Context, opts Options) (int, error) {
	if opts.Choose == RuleCV {
		return floats.MinIdx(m.validation), nil
	}
	if m.facts.Count != float64(m.facts.Rows) && opts.Choose != RuleKaiser {
		return 0, opts.Choose.refuse("it assumes independent rows, and these have weights")
	}
	rows := cmp.Or(m.facts.Rows, len(m.columnVariance)+1) // unknown for a covariance matrix
	s := rules.Spectrum{Freedom: rows, Scaled: opts.Scale}
	if m.facts.Center {
		s.Freedom--
	}
	s.Columns = slices.DeleteFunc(slices.Clone(m.columnVariance), func(v float64) bool { return v == 0 })
	s.Variances = m.Spectrum()[:min(s.Freedom, len(s.Columns))]
	s.Rank = min(m.facts.Rank, len(s.Variances))
	if opts.Choose == RuleParallel {
		opts.Progress.Report("simulating noise", 0, 0)
		return rules.Parallel(ctx, s, opts.Seed, opts.Threads)
	}
	k, err := map[Rule]func(rules.Spectrum) (int, error){RuleGavishDonoho: rules.GavishDonoho, RuleMLE: rules.Minka, RuleKaiser: rules.Kaiser}[opts.Choose](s)
	if err != nil {
		return 0, opts.Choose.refuse(err.Error())
	}
	return k, nil
}
