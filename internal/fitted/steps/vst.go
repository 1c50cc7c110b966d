package steps

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// vst is the variance-stabilizing transformation of Anders and Huber (2010) and Love,
// Huber and Anders (2014). A sample's size is the median ratio of its counts to the
// genes' geometric means. A count over that size, q, is taken to have the variance
// (1 + extra) q + limit q², and becomes the integral of 1 over the root of that,
// scaled so that it approaches log₂ q.
type vst struct {
	trend
	reference []float64 // the geometric means; 0 for a gene that some sample lacks
}

func (vst) Name() string                            { return "vst" }
func (vst) Set(p *matrix.Preprocess)                { p.VST = true }
func (s vst) from(p matrix.Preprocess) (Step, bool) { return s, p.VST }

func (s vst) store() []container.Array {
	return []container.Array{number("vst_dispersion", s.limit), number("vst_extra_poisson", s.extra), container.NewArray("vst_reference", s.reference)}
}

func (vst) load(f *container.File, c matrix.Contract) Step {
	s := vst{trend{loadNumber[float64](f, "vst_dispersion"), loadNumber[float64](f, "vst_extra_poisson")}, container.Get[float64](f, "vst_reference", c.Cols)}
	if s.limit == 0 {
		f.Damaged("vst_dispersion is zero")
	}
	return s
}

func (s vst) join(p *Program) {
	p.counts, p.dense, p.sizer = true, true, s.size
	p.points = append(p.points, func(x, size float64) float64 {
		y := s.limit * x / size
		return 2*math.Log2(math.Sqrt(y)+math.Sqrt(1+s.extra+y)) - math.Log2(4*s.limit)
	})
}

func (s vst) Undo(row []float64) bool {
	for j, v := range row {
		square := 4 * s.limit * math.Exp2(v)
		excess := max(square-1-s.extra, 0)
		row[j] = excess / max(square, 1) * excess / (4 * s.limit)
	}
	return false
}

func (s vst) size(r *row) (float64, *matrix.CellError) {
	ratios := r.spare[:0]
	for j, x := range r.values {
		if x > 0 && s.reference[j] > 0 {
			ratios = append(ratios, x/s.reference[j])
		}
	}
	slices.Sort(ratios)
	if r.spare = ratios; len(ratios) > 0 {
		return math.Sqrt(ratios[len(ratios)/2]) * math.Sqrt(ratios[(len(ratios)-1)/2]), nil
	}
	if r.gaps {
		return 1, nil
	}
	j := max(0, slices.IndexFunc(s.reference, func(mean float64) bool { return mean > 0 }))
	return 0, &matrix.CellError{Column: j, Problem: "is like the row's others in every gene that sets a sample's size; remove the sample"}
}

// learnVST makes three passes: for the reference, for the sizes, and for the counts
// of the genes that the trend is fitted to.
func (f *fit) learnVST(ctx context.Context, before List) (Step, error) {
	cols, samples, weighted := f.schema.Cols, 0, false
	s := vst{reference: make([]float64, cols)}
	left := before.Compile().left
	err := f.eachRow(ctx, before, func(w *Work) {
		samples, weighted = samples+1, weighted || w.weight != 1
		for j, x := range w.values {
			s.reference[j] += math.Log(x)
		}
	})
	for j, sum := range s.reference {
		if s.reference[j] = math.Exp(sum / float64(samples)); left != nil && left[j] != 0 {
			s.reference[j] = 0
		}
	}
	switch {
	case err != nil:
		return nil, err
	case weighted:
		return nil, matrix.OptionErrorf("VST", "it takes each row as one sample, so it does not go with Options.Weights")
	case samples < 2:
		return nil, matrix.OptionErrorf("VST", "it needs at least two complete samples, and there are %d", samples)
	case slices.Max(s.reference) == 0:
		return nil, matrix.OptionErrorf("VST", "no gene is counted in every sample, so there are no ratios to take the median of; "+
			"remove any empty sample, or use Options.CLR, or Options.Normalize total with Options.Log1p")
	}
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	if err := run.Take(ctx, task, 8*float64(samples)*float64(min(cols, trendGenes)+1)); err != nil {
		return nil, err
	}
	sizes, means := make([]float64, 0, samples), make([]float64, cols)
	err = f.eachRow(ctx, before, func(w *Work) {
		size, _ := s.size(&w.row) // it has every gene of the reference
		sizes = append(sizes, size)
		for j, x := range w.values {
			means[j] += x / size / float64(samples)
		}
	})
	if err != nil {
		return nil, err
	}
	genes := spanning(means, left)
	counts, i := matrix.NewDense[float64](len(genes), samples, nil), 0
	err = f.eachRow(ctx, before, func(w *Work) {
		for g, j := range genes {
			counts.Row(g)[i] = w.values[j]
		}
		i++
	})
	if err != nil {
		return nil, err
	}
	if s.trend, err = fitTrend(ctx, f.Threads, counts, sizes); err == nil {
		f.Add(matrix.Note.Remark("vst-fitted", "the samples' sizes are from %.3g to %.3g, and the genes' dispersion is %.3g + %.3g/mean", slices.Min(sizes), slices.Max(sizes), s.limit, s.extra))
	}
	return s, err
}

// trendGenes is how many genes a trend is fitted to, as in DESeq2's vst.
const trendGenes = 1000

// spanning returns genes that are evenly spread over the ranks of the means. It
// passes over those of a few counts, which say little of their dispersion, unless
// it needs them.
func spanning(means []float64, left []uint8) []int {
	var genes []int
	for _, least := range []float64{5, 0} {
		genes = genes[:0]
		for j, mean := range means {
			if mean > least && (left == nil || left[j] == 0) {
				genes = append(genes, j)
			}
		}
		if len(genes) >= trendGenes {
			break
		}
	}
	slices.SortStableFunc(genes, func(a, b int) int { return cmp.Compare(means[a], means[b]) })
	if len(genes) <= trendGenes {
		return genes
	}
	spread := make([]int, trendGenes)
	for i := range spread {
		spread[i] = genes[int(math.Round(float64(i)*float64(len(genes)-1)/(trendGenes-1)))]
	}
	return spread
}
