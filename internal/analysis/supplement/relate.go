package supplement

import (
	"context"
	"math"
	"strings"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// moments are the running weighted means and sums of squares of some scores (West, 1979).
type moments struct {
	count         float64
	mean, squares []float64
}

func newMoments(k int) moments { return moments{0, make([]float64, k), make([]float64, k)} }

func (m *moments) add(scores []float64, weight float64) {
	m.count += weight
	for c, z := range scores {
		step := z - m.mean[c]
		m.mean[c] += step * (weight / m.count)
		m.squares[c] += weight * step * (z - m.mean[c])
	}
}

// sums are those of one column: of each of its categories, or of the rows where it has a number.
type sums struct {
	*column
	scores   []moments
	own      moments
	products []float64
}

// Relation gathers how the supplementary columns go with the scores of the active rows.
type Relation struct {
	all  moments
	rows int // that have a weight
	sums []sums
}

// Relate starts a relation to k scores, and draws its memory. It is nil if no column is supplementary.
func (t *Table) Relate(ctx context.Context, k int) (*Relation, error) {
	if t.columns == nil {
		return nil, nil
	}
	r := &Relation{all: newMoments(k)}
	for _, c := range t.columns {
		groups := max(1, len(c.levels))
		if err := run.Take(ctx, "the supplementary variables", 4*8*float64(k)*float64(groups+1)); err != nil {
			return nil, err
		}
		s := sums{column: c, own: newMoments(1), products: make([]float64, k)}
		for range groups {
			s.scores = append(s.scores, newMoments(k))
		}
		r.sums = append(r.sums, s)
	}
	return r, nil
}

// Add takes the next rows, with their scores in place of their values. A row whose scores are NaN had no part in the fit.
func (r *Relation) Add(b matrix.Block, scores *matrix.Dense[float64]) {
	for i := range scores.Rows {
		z, weight := scores.Row(i), dataset.Weight(b, i)
		if weight == 0 || math.IsNaN(z[0]) {
			continue
		}
		r.rows++
		r.all.add(z, weight)
		for at := range r.sums {
			r.sums[at].add(b.Labels[r.sums[at].label][i], z, weight)
		}
	}
}

func (s *sums) add(text string, z []float64, weight float64) {
	if s.categories {
		s.scores[s.places[cell(text)]].add(z, weight)
		return
	}
	v, _ := s.number(strings.TrimSpace(text))
	if math.IsNaN(v) {
		return
	}
	_, exponent := math.Frexp(s.largest)
	v = math.Ldexp(v, -exponent) // so that its square is in range
	step := v - s.own.mean[0]
	s.own.add([]float64{v}, weight)
	s.scores[0].add(z, weight)
	for c, mean := range s.scores[0].mean {
		s.products[c] += weight * step * (z[c] - mean)
	}
}

// ratio is a/b, or 0 where nothing varies.
func ratio(a, b float64) float64 {
	if b > 0 {
		return a / b
	}
	return 0
}

// Results returns the columns in the order in which they were named. Categories that no row of the fit has are left out.
func (r *Relation) Results(log *run.Log) (numbers []matrix.SupplementaryNumber, factors []matrix.SupplementaryFactor) {
	cases := r.all.count
	if convention.AreShares(cases) {
		cases = float64(r.rows)
	}
	for _, s := range r.sums {
		varies := s.own.squares[0] > 0
		if s.categories {
			factors = append(factors, r.factor(s, cases))
			varies = len(factors[len(factors)-1].Categories) > 1
		} else {
			n := matrix.SupplementaryNumber{Name: s.name, Count: s.own.count}
			for c, product := range s.products {
				r := max(-1, min(1, ratio(product, math.Sqrt(s.own.squares[0])*math.Sqrt(s.scores[0].squares[c]))))
				n.Correlations, n.Cos2 = append(n.Correlations, r), append(n.Cos2, r*r)
			}
			numbers = append(numbers, n)
		}
		if !varies {
			log.Add(matrix.Warning.Remark("supplementary-constant", "the supplementary column %q is the same in all the rows of the fit, so its results are 0", s.name))
		}
	}
	if factors != nil && cases != r.all.count {
		log.Add(matrix.Decision.Remark("supplementary-shares", "all the rows together weigh only %.6g, so their weights are taken as shares, and the v-tests count %s", r.all.count, run.Counted(r.rows, "case")))
	}
	return numbers, factors
}

// factor compares each category's mean with that of as many rows drawn without replacement from
// all n, whose variance is σ²/m (n - m)/(n - 1) for m rows. The v-test is their difference over its root.
// Only n - 1 depends on the unit of the weights, so there n is the number of cases.
func (r *Relation) factor(s sums, cases float64) matrix.SupplementaryFactor {
	n, k := r.all.count, len(r.all.mean)
	f := matrix.SupplementaryFactor{Name: s.name, Eta2: make([]float64, k)}
	for at, group := range s.scores {
		if group.count == 0 {
			continue
		}
		l := matrix.Category{Name: s.levels[at], Count: group.count, Centroid: group.mean, VTests: make([]float64, k)}
		for c, mean := range group.mean {
			away := ratio(mean-r.all.mean[c], math.Sqrt(r.all.squares[c]/n)) // in standard deviations
			l.VTests[c] = away * math.Sqrt(ratio(group.count*(cases-1), n-group.count))
			f.Eta2[c] = min(1, f.Eta2[c]+away*away*group.count/n)
		}
		f.Categories = append(f.Categories, l)
	}
	return f
}
