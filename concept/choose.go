package concept

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

const (
	// mostConcepts caps the number of concepts that a fit chooses by itself.
	mostConcepts  = 100
	defaultEnergy = 0.9
	chosenCode    = "concepts-chosen"
	auditionShare = 0.2 // of the entries, which are set aside to choose it
)

// spectrum finds the concepts of data, which is the rated entries r after the
// steps, and chooses how many unless the options say.
func spectrum(ctx context.Context, data *dataset.Set, r *entries, list steps.List, documents bool, opts Options) (*solve.Spectrum, error) {
	p := opts.problem()
	if p.K > 0 || p.Share > 0 {
		return solve.Solve(ctx, data, p)
	}
	side := min(r.Rows, r.Cols)
	if opts.Preprocess.TFIDF || documents {
		// The commonest words are the best guess at a missing one, so ranking
		// would keep far too few concepts to tell documents apart.
		return byEnergy(ctx, data, p, side, "as suits a search of documents")
	}
	k, tested, err := chooseByRanking(ctx, r, list, opts)
	if err != nil {
		return nil, err
	}
	if k == 0 {
		return byEnergy(ctx, data, p, side, "as the data is too small or too full to choose by ranking")
	}
	p.K = k
	s, err := solve.Solve(ctx, data, p)
	if err == nil {
		s.Remarks = append(s.Remarks, chosen(k, "by how well "+run.Grouped(tested)+" held-out values are recommended"))
	}
	return s, err
}

func chosen(k int, why string) matrix.Remark {
	if k == mostConcepts {
		why = "the most that are kept unasked, though more may do better"
	}
	return matrix.Decision.Remark(chosenCode, "kept %s, %s", run.Counted(k, "concept"), why).See("K")
}

// checkCosines refuses to compare by a single concept that nobody asked for.
func (m *Model) checkCosines() error {
	if m.K() == 1 && slices.ContainsFunc(m.Remarks(), func(r matrix.Remark) bool { return r.Code == chosenCode }) {
		return &matrix.ShapeError{Problem: "the fit chose one concept, in which all are alike; fit again with Options.K 2 or more, or for documents with Options.TFIDF"}
	}
	return nil
}

// byEnergy keeps the default share of the energy, within the cap.
func byEnergy(ctx context.Context, data *dataset.Set, p solve.Problem, side int, why string) (*solve.Spectrum, error) {
	if side > mostConcepts {
		p.K = mostConcepts
	} else {
		p.Share = defaultEnergy
	}
	s, err := solve.Solve(ctx, data, p)
	if err != nil {
		return nil, err
	}
	energy := 0.0
	for c, v := range s.Values[:max(p.K-1, 0)] {
		if energy += (v / s.Norm) * (v / s.Norm); energy >= defaultEnergy {
			s.Values, s.Errors = s.Values[:c+1], s.Errors[:c+1]
			s.Remarks = slices.DeleteFunc(s.Remarks, func(r matrix.Remark) bool { return r.Option == "K" }) // they speak of the cap
			break
		}
	}
	s.Remarks = append(s.Remarks, chosen(len(s.Values), "for 90% of the energy, "+why))
	return s, nil
}

// chooseByRanking sets some entries aside, and returns the number of concepts
// of the rest that ranks them best. The first k concepts of a fit are the fit
// for k, so one fit serves every candidate. It returns 0 if the data cannot tell.
func chooseByRanking(ctx context.Context, r *entries, list steps.List, opts Options) (k, tested int, err error) {
	const (
		// With fewer entries there are none to spare, and in a fuller matrix
		// there is little to rank them against.
		fewest, fullest = 200, 0.75
		// Few entries are split again and again, until enough are tested.
		enough, mostFolds = 4000, 10
	)
	if r.Stored() < fewest || float64(r.Stored()) > fullest*float64(r.Rows)*float64(r.Cols) {
		return 0, 0, nil
	}
	ks, random := candidates(min(mostConcepts, r.Rows, r.Cols)), rand.New(rand.NewPCG(opts.Seed, choiceStream))
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	if err := run.Take(ctx, "choosing the number of concepts", sizeOf(r).audition(len(list) > 0)); err != nil {
		return 0, 0, err
	}
	var gains [][]float64
	for fold := 0; fold < mostFolds && tested < enough; fold++ {
		t := &audition{ks: ks, threads: opts.Threads}
		t.train, t.test = split(r, auditionShare, random)
		rows, wanted := t.sampleRows(random)
		if wanted == 0 {
			break
		}
		more := slices.Collect(slices.Chunk(make([]float64, len(rows)*len(ks)), len(ks)))
		if err := t.run(ctx, more, rows, list, opts); err != nil {
			return 0, 0, err
		}
		gains, tested = append(gains, more...), tested+wanted
	}
	if tested < fewest {
		return 0, 0, nil
	}
	return ks[middleOfBest(gains)], tested, nil
}

// middleOfBest returns the middle one of the candidates whose total gain is
// within a standard error of the best one's: where many do alike, which is best
// is chance. But the first wins unless it lags by two standard errors, for then
// there is no structure to find. gains has every candidate's for each tested row.
func middleOfBest(gains [][]float64) int {
	totals := make([]float64, len(gains[0]))
	for _, row := range gains {
		blas.Axpy(1, row, totals)
	}
	best := slices.Index(totals, slices.Max(totals))
	var good []int
	for c, total := range totals {
		lag, variance := totals[best]-total, 0.0
		for _, row := range gains {
			deviation := row[best] - row[c] - lag/float64(len(gains))
			variance += deviation * deviation
		}
		if c == 0 && lag*lag <= 4*variance {
			return 0
		}
		if lag*lag <= variance {
			good = append(good, c)
		}
	}
	return good[(len(good)-1)/2]
}

// candidates returns every small number, and then ever sparser ones up to most.
func candidates(most int) (ks []int) {
	for k := 1; k < most; k += 1 + k/8 {
		ks = append(ks, k)
	}
	return append(ks, most)
}

// audition is one split of the entries, on which the candidates are tried.
type audition struct {
	train, test *entries
	ks          []int
	threads     int
}

// sampleRows returns some rows that have a positive test entry, and how many
// such entries they have. A list is not meant to hold any other.
func (t *audition) sampleRows(random *rand.Rand) (rows []int, wanted int) {
	const scores, fewest, most = 30e6, 500, 5000
	limit := min(max(scores/t.test.Cols, fewest), most)
	for _, i := range random.Perm(t.test.Rows) {
		if n := t.wanted(i); n > 0 {
			if rows, wanted = append(rows, i), wanted+n; len(rows) == limit {
				break
			}
		}
	}
	return rows, wanted
}

func (t *audition) wanted(i int) (n int) {
	_, values := t.test.Row(i)
	for _, v := range values {
		if v > 0 {
			n++
		}
	}
	return n
}

// run fits the training entries, and writes each candidate's gain for each row.
func (t *audition) run(ctx context.Context, gains [][]float64, rows []int, list steps.List, opts Options) error {
	const batch, roughTol = 24, 1e-2
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	most := t.ks[len(t.ks)-1]
	prepared, err := list.Apply(t.threads, t.train, 0)
	if err != nil {
		return err
	}
	s, err := solve.Solve(ctx, dataset.Of(matrix.Block{Values: prepared}), solve.Problem{K: most, Tol: roughTol, Seed: opts.Seed, Threads: t.threads, Progress: opts.Progress})
	if err != nil {
		return err
	}
	opts.Progress.Report("choosing the number of concepts", 0, 0)
	batches := slices.Collect(slices.Chunk(rows, batch))
	spaces := make([]*matrix.Dense[float64], run.Workers(ctx, t.threads, 2*8*batch*stretch))
	return par.Try(ctx, len(spaces), len(batches), func(worker, task int) error {
		if spaces[worker] == nil {
			spaces[worker] = matrix.NewDense[float64](batch, stretch, nil)
		}
		vectors := matrix.NewDense[float64](len(batches[task]), most, nil)
		for at, i := range batches[task] {
			indices, values := dataset.StoredRow(nil, prepared, i)
			project(vectors.Row(at), s.Right, indices, values)
		}
		t.judge(gains[task*batch:], batches[task], vectors, s.Right, spaces[worker])
		return nil
	})
}

// judge draws up the lists of some rows, adding concepts to their scores from
// one candidate to the next.
func (t *audition) judge(gains [][]float64, rows []int, vectors, v, space *matrix.Dense[float64]) {
	lists := make([][]shortList, len(rows))
	for at := range rows {
		lists[at] = make([]shortList, len(t.ks))
	}
	for from := 0; from < v.Cols; from += stretch {
		to := min(from+stretch, v.Cols)
		scores, done := space.Slice(0, len(rows), 0, to-from), 0
		for at, i := range rows {
			rated, _ := t.train.Row(i)
			clear(scores.Row(at))
			exclude(scores.Row(at), from, rated)
		}
		for c, k := range t.ks {
			blas.Gemm(1, blas.N, blas.N, 1, vectors.Slice(0, len(rows), done, k), v.Slice(done, k, from, to), 1, scores)
			for at := range rows {
				lists[at][c].scan(scores.Row(at), from)
			}
			done = k
		}
	}
	for at, i := range rows {
		for c := range t.ks {
			gains[at][c] = t.gain(i, &lists[at][c])
		}
	}
}

// gain is the normalized discounted cumulative gain of a list for row i: 1 if
// its test entries lead the list.
func (t *audition) gain(i int, list *shortList) float64 {
	got, best, wanted := 0.0, 0.0, t.wanted(i)
	for place, score := range list.scores {
		worth := 1 / math.Log2(float64(place+2))
		if score > 0 && t.test.At(i, list.columns[place]) > 0 {
			got += worth
		}
		if place < wanted {
			best += worth
		}
	}
	return got / best
}

// shortList keeps the best positive scores, in descending order. It is much
// cheaper than leaders when there is one for each row and candidate.
type shortList struct {
	scores  [20]float64
	columns [20]int
}

func (l *shortList) scan(scores []float64, first int) {
	const last = len(l.scores) - 1
	bar := l.scores[last]
	for j, score := range scores {
		if score > bar {
			at := last
			for ; at > 0 && l.scores[at-1] < score; at-- {
				l.scores[at], l.columns[at] = l.scores[at-1], l.columns[at-1]
			}
			l.scores[at], l.columns[at] = score, first+j
			bar = l.scores[last]
		}
	}
}
