package concept

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

const (
	implicitFactors = 32
	implicitGain    = 1e-4
	// The confidences that are tried rise by this factor, from the first to the last.
	firstConfidence, confidenceStep, lastConfidence = 1, 3, 250
	// usualConfidence and usualPenalty, a share of the noise, are for data that is too small to choose them.
	usualConfidence, usualPenalty = 3, 0.5
	mostConfidence                = 1e6
)

// implicitFacts is what meta.json holds of a model of implicit feedback (Hu, Koren
// and Volinsky, 2008). Its factors minimize, over all the cells,
//
//	Σ c (p - P(i)·Q(j))² + λ (‖P‖² + ‖Q‖²)
//
// where p is 1 if the cell has a count r and otherwise 0, and the confidence c is
// 1 + Confidence log₂(1 + r/Typical).
type implicitFacts struct {
	Factor     float64 `json:"regularization"`
	Confidence float64 `json:"confidence"`
	Typical    float64 `json:"typical_count"` // the median
}

func (f implicitFacts) penalties() penalties {
	return penalties{Factor: f.Factor, confidence: f.Confidence}
}

// evidence is what a positive count adds to the confidence, over Confidence. The bounds
// keep a regression well scaled.
func (f implicitFacts) evidence(count float64) float64 {
	return min(max(math.Log1p(count/f.Typical)/math.Ln2, 1e-9), 1e3)
}

func (o Options) checkImplicit() error {
	switch {
	case o.PredictRatings:
		return matrix.OptionErrorf("Implicit", "the values are either counts of events or, with Options.PredictRatings, ratings")
	case o.Energy != 0 || o.Solver != matrix.SolverAuto || o.Preprocess != matrix.Preprocess{}:
		return matrix.OptionErrorf("Implicit", "it fits the counts as they are, by alternating least squares, and takes no preprocessing, Options.Energy or Options.Solver")
	case o.Zeros != ZerosAuto && o.Zeros != ZerosUnrated:
		return matrix.OptionErrorf("Zeros", "under Options.Implicit a 0 is no event, and so unrated")
	case o.Regularization != 0 && !(o.Regularization >= leastPenalty && o.Regularization <= 1/leastPenalty/leastPenalty):
		return matrix.OptionErrorf("Regularization", "%g is out of range; give from %g to %g", o.Regularization, leastPenalty, 1/leastPenalty/leastPenalty)
	}
	return nil
}

func negativeCount(i, j int, count float64) error {
	return &matrix.CellError{Row: i, Column: j, Value: count, Problem: "is negative, but implicit feedback counts how often something happened"}
}

// placeCounts folds a new row in: it gets the factors that a row of the fit would.
func (m *Model) placeCounts(coordinates []float64, indices []int32, counts []float64) error {
	var seen []int32
	var evidence []float64
	for t, count := range counts {
		if count < 0 {
			return negativeCount(0, int(indices[t]), count)
		} else if count > 0 {
			seen, evidence = append(seen, indices[t]), append(evidence, m.facts.Implicit.evidence(count))
		}
	}
	m.placeOne(coordinates, seen, evidence)
	return nil
}

// evidenceOf returns the evidence of counts, of which none is zero.
func (f implicitFacts) evidenceOf(counts *entries) (*entries, error) {
	all := &entries{Rows: counts.Rows, Cols: counts.Cols, Offsets: counts.Offsets, Indices: counts.Indices, Values: make([]float64, len(counts.Values))}
	for i := range counts.Rows {
		for t := counts.Offsets[i]; t < counts.Offsets[i+1]; t++ {
			if counts.Values[t] < 0 {
				return nil, negativeCount(i, int(counts.Indices[t]), counts.Values[t])
			}
			all.Values[t] = f.evidence(counts.Values[t])
		}
	}
	return all, nil
}

// fitImplicit fits factors to counts of events.
func (m *Model) fitImplicit(ctx context.Context, counts *entries, input matrix.Contract, opts Options) error {
	k, tol := cmp.Or(opts.K, min(implicitFactors, counts.Rows, counts.Cols)), cmp.Or(opts.Tol, implicitGain)
	if err := cmp.Or(convention.CheckK(k, counts.Rows, counts.Cols), run.Check(ctx, "fitting implicit feedback", sizeOf(counts).implicit(k))); err != nil {
		return err
	}
	facts := &implicitFacts{Typical: slices.Sorted(slices.Values(counts.Values))[counts.Stored()/2]}
	evidence, err := facts.evidenceOf(counts)
	if err != nil {
		return err
	}
	f := &ratingFit{opts: opts, k: k, random: rand.New(rand.NewPCG(opts.Seed, fitStream)), remarks: &m.facts.Remarks}
	whole := f.alternation(evidence, "fitting implicit feedback")
	columns, err := whole.start(ctx, k, make([]float64, counts.Cols), f.random)
	p := penalties{Factor: opts.Regularization, confidence: opts.Confidence}
	if err == nil && (p.Factor == 0 || p.confidence == 0) {
		columns, p, err = f.tune(ctx, evidence, columns, p)
	}
	if err != nil {
		return err
	}
	s, err := whole.converge(ctx, columns, p, tol)
	if err != nil {
		return err
	}
	if s.columns.strengths[0] < 0.01*p.unit() {
		return matrix.OptionErrorf("Regularization", "%.4g shrinks every factor to nothing; give less", p.Factor)
	}
	m.noteUnsupported(s.columns.strengths, p.unit())
	facts.Factor, facts.Confidence = p.Factor, p.confidence
	m.facts.Implicit, m.facts.Norm = facts, blas.Norm(s.columns.strengths)
	m.setFactors(s, input, opts.Sign, tol)
	m.setDesign(facts.penalties(), make([]float64, counts.Cols))
	m.measure(opts.Threads, slices.Repeat([]float64{1}, counts.Rows), slices.Repeat([]float64{1}, counts.Cols))
	return nil
}

// noiseOf returns the penalty that would just fit none of the events, if they were spread at random.
func noiseOf(evidence *entries, confidence float64) float64 {
	squares := 0.0
	for _, e := range evidence.Values {
		squares += (1 + confidence*e) * (1 + confidence*e)
	}
	return math.Sqrt(squares/float64(evidence.Rows)) + math.Sqrt(squares/float64(evidence.Cols))
}

// tuning is a split of the events, on which penalties and confidences are tried.
type tuning struct {
	audition
	alternation
	rows    []int // that are tested
	columns half  // of the latest fit, from which the next one starts
}

// tune chooses whichever of the penalty and the confidence is not given, by how
// well they recommend events that were set aside. It also returns a fit to start from.
func (f *ratingFit) tune(ctx context.Context, evidence *entries, start half, given penalties) (half, penalties, error) {
	const fewest = 200
	t := &tuning{columns: start}
	t.train, t.test = split(evidence, auditionShare, f.random)
	var tested int
	if t.rows, tested = t.sampleRows(f.random); tested < fewest {
		p := penalties{confidence: cmp.Or(given.confidence, usualConfidence)}
		p.Factor = cmp.Or(given.Factor, usualPenalty*noiseOf(evidence, p.confidence))
		f.remarks.Add(matrix.Decision.Remark(tunedCode, "took confidence %.4g and regularization %.4g, as the events are too few to try others", p.confidence, p.Factor).See("Regularization"))
		return start, p, nil
	}
	t.alternation = f.alternation(t.train, "choosing the regularization")
	best, chosen, most, share := start, given, math.Inf(-1), 1.0
	for confidence := cmp.Or(given.confidence, firstConfidence); ; confidence *= confidenceStep {
		noise := noiseOf(t.train, confidence)
		penalty, gain, err := t.climb(ctx, penalties{Factor: cmp.Or(given.Factor, share*noise), confidence: confidence}, given.Factor == 0)
		if err != nil {
			return start, given, err
		}
		if gain <= most {
			break
		}
		best, most, share = t.columns, gain, penalty/noise
		chosen = penalties{Factor: cmp.Or(given.Factor, share*noiseOf(evidence, confidence)), confidence: confidence}
		if given.confidence != 0 || confidence*confidenceStep > lastConfidence {
			break
		}
	}
	f.remarks.Add(matrix.Decision.Remark(tunedCode, "took confidence %.4g and regularization %.4g, by how well %s held-out events are recommended",
		chosen.confidence, chosen.Factor, run.Grouped(tested)).See("Regularization"))
	return best, chosen, nil
}

const tunedCode = "implicit-tuned"

// climb moves the penalty, if it is free, while the lists get better: down or, failing
// that, up. It returns the best penalty and its gain, and leaves its fit as the latest.
func (t *tuning) climb(ctx context.Context, p penalties, free bool) (penalty, gain float64, err error) {
	const factor, mostSteps = 1.5, 12
	if gain, err = t.try(ctx, p); err != nil || !free {
		return p.Factor, gain, err
	}
	first := p.Factor
	for _, step := range []float64{1 / factor, factor} {
		for range mostSteps {
			before, next := t.columns, p
			next.Factor *= step
			got, err := t.try(ctx, next)
			if err != nil {
				return 0, 0, err
			}
			if got <= gain {
				t.columns = before
				break
			}
			p, gain = next, got
		}
		if p.Factor != first {
			break
		}
	}
	return p.Factor, gain, nil
}

// try fits the training events roughly, and returns the total gain of the tested rows' lists.
func (t *tuning) try(ctx context.Context, p penalties) (float64, error) {
	const roughGain = 1e-2
	s, err := t.converge(ctx, t.columns, p, roughGain)
	if err != nil {
		return 0, err
	}
	t.columns = s.columns
	m := &Model{linear: linear.New(linear.Spec{Components: s.columns.vectors})}
	catalogue, batches, gains := newCatalogue(m), slices.Collect(slices.Chunk(t.rows, batchOfLists)), make([]float64, len(t.rows))
	err = par.Try(ctx, run.Workers(ctx, t.alternation.threads, 2*deskBytes(len(s.columns.strengths))), len(batches), func(_, task int) error {
		profiles := make([]*Profile, len(batches[task]))
		for at, i := range batches[task] {
			rated, _ := t.train.Row(i)
			profiles[at] = &Profile{model: m, vector: s.rows.coordinates.Row(i), length: blas.Norm(s.rows.coordinates.Row(i)), rated: rated}
		}
		for at, found := range catalogue.newDesk(RankOptions{Top: len(shortList{}.scores)}).recommend(profiles) {
			var list shortList
			for place, item := range found.final(nil) {
				list.scores[place], list.columns[place] = item.Score, item.Index
			}
			gains[task*batchOfLists+at] = t.gain(batches[task][at], &list)
		}
		return nil
	})
	return floats.Sum(gains), err
}
