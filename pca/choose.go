package pca

import (
	"cmp"
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/analysis/rules"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Rule is a way to choose the number of components from the whole spectrum. A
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
)

func (o Options) checkRule() error {
	switch {
	case o.Choose == "":
		return nil
	case o.K != 0 || o.Variance != 0:
		return &matrix.OptionError{Option: "Choose", Problem: "it chooses the number of components, which is already given; use one of the two"}
	case o.NoCenter && o.Choose != RuleGavishDonoho:
		return o.Choose.refuse("it assumes centred data")
	}
	return convention.CheckChoice("Choose", o.Choose, RuleGavishDonoho, RuleParallel, RuleMLE, RuleKaiser)
}

func (r Rule) refuse(reason string) error {
	return matrix.OptionErrorf("Choose", "%s does not apply: %s", r, reason)
}

// choose cuts a model of the whole numerical rank to what the rule keeps.
func (m *Model) choose(ctx context.Context, opts Options) (*Model, error) {
	if m.facts.Count != float64(m.facts.Rows) && opts.Choose != RuleKaiser {
		return nil, opts.Choose.refuse("it assumes independent rows, and these have weights")
	}
	rows := cmp.Or(m.facts.Rows, len(m.columnVariance)+1) // unknown for a covariance matrix
	s := rules.Spectrum{Freedom: rows, Scaled: opts.Scale}
	if m.facts.Center {
		s.Freedom--
	}
	s.Columns = slices.DeleteFunc(slices.Clone(m.columnVariance), func(v float64) bool { return v == 0 })
	s.Variances = m.Spectrum()[:min(s.Freedom, len(s.Columns))]
	s.Rank = min(m.facts.Rank, len(s.Variances))
	var k int
	var err error
	if opts.Choose == RuleParallel {
		opts.Progress.Report("simulating noise", 0, 0)
		if k, err = rules.Parallel(ctx, s, opts.Seed, opts.Threads); err != nil {
			return nil, err
		}
	} else if k, err = map[Rule]func(rules.Spectrum) (int, error){RuleGavishDonoho: rules.GavishDonoho, RuleMLE: rules.Minka, RuleKaiser: rules.Kaiser}[opts.Choose](s); err != nil {
		return nil, opts.Choose.refuse(err.Error())
	}
	if m, err = m.Truncate(max(1, min(k, m.K()))); err != nil {
		return nil, err
	}
	if m.facts.Rule = opts.Choose; k == 0 {
		m.facts.Add(matrix.Warning.Remark("only-noise", "by the rule %s no component stands out from noise; the first is kept all the same", opts.Choose).See("Choose"))
	}
	return m, nil
}
