package cur

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/matrix"
)

// maxDraws bounds the draws with replacement, which the shape does not.
const maxDraws = 1 << 24

// side is the rows of a matrix, or its columns, and what is asked of them.
type side struct {
	noun, countOption, pickOption string
	size, count                   int
	picks                         []int
	stream                        uint64 // keeps the draws of the two sides apart

	vectors *matrix.Dense[float64] // this side's singular vectors, as rows
	lengths []float64
}

// choice is distinct rows or columns, each with a factor.
type choice struct {
	indices []int
	factors []float64
	remarks []matrix.Remark
}

// check reports a count or a pick that is out of range. Picks set the count.
func (s *side) check(method Method) error {
	most := s.size
	if method == MethodTextbook {
		most = max(most, maxDraws)
	}
	switch {
	case s.count < 0 || s.count > most:
		return matrix.OptionErrorf(s.countOption, "%d is out of range; it is from 1 to %d", s.count, most)
	case len(s.picks) == 0:
		return nil
	case s.count > 0 && s.count != len(s.picks):
		return matrix.OptionErrorf(s.countOption, "it is %d, but %d are picked; leave it out", s.count, len(s.picks))
	}
	seen := map[int]bool{}
	for _, i := range s.picks {
		if i < 0 || i >= s.size {
			return s.badPick(i, fmt.Sprintf("is out of range; the indices are from 0 to %d", s.size-1))
		}
		if seen[i] && method != MethodTextbook {
			return s.badPick(i, "is picked twice; name each once")
		}
		seen[i] = true
	}
	s.count = len(s.picks)
	return nil
}

func (s *side) badPick(i int, problem string) error {
	return matrix.OptionErrorf(s.pickOption, "the %s with index %d %s", s.noun, i, problem)
}

// vectorsNeeded returns how many singular vectors choose would like.
func (s *side) vectorsNeeded(opts Options) int {
	switch {
	case len(s.picks) > 0:
	case opts.Method == MethodDEIM:
		return s.count
	case opts.Method == MethodLeverage:
		return opts.K
	}
	return 0
}

// choose applies the method. It destroys the vectors.
func (s *side) choose(ctx context.Context, opts Options) (c choice, err error) {
	random := rand.New(rand.NewPCG(opts.Seed, s.stream))
	switch {
	case opts.Method == MethodTextbook:
		return s.drawAndScale(random)
	case len(s.picks) > 0:
		c.indices = slices.Clone(s.picks)
	case opts.Method == MethodDEIM:
		c.indices, err = s.interpolate(ctx, opts.Threads)
	case opts.Method == MethodLeverage:
		c.indices = drawDistinct(random, s.leverages(), s.count)
	default:
		c.indices = drawDistinct(random, s.shares(), s.count)
	}
	if len(c.indices) < s.count {
		c.remarks = []matrix.Remark{matrix.Warning.Remark("few-drawn",
			"only %d of the %ss have any chance of being drawn, so there are fewer than %d", len(c.indices), s.noun, s.count).See(s.countOption)}
	}
	c.factors = slices.Repeat([]float64{1}, len(c.indices))
	return c, err
}

// interpolate takes one index for each vector by DEIM. Where the matrix has too
// few vectors, those of the highest leverage make up the count.
func (s *side) interpolate(ctx context.Context, threads int) ([]int, error) {
	if s.count <= s.vectors.Rows {
		return deim(ctx, threads, s.vectors.Slice(0, s.count, 0, s.size))
	}
	leverages := s.leverages()
	indices, err := deim(ctx, threads, s.vectors)
	for _, i := range indices {
		leverages[i] = math.Inf(-1)
	}
	return append(indices, largest(leverages, s.count-len(indices))...), err
}

// shares returns each squared length over the sum of all.
func (s *side) shares() []float64 {
	total, shares := blas.Norm(s.lengths), make([]float64, s.size)
	for i, length := range s.lengths {
		shares[i] = (length / total) * (length / total)
	}
	return shares
}

// leverages returns the sum of squares of each index's entries in the vectors,
// and 0 for a row or column of zeros, which explains nothing.
func (s *side) leverages() []float64 {
	sums := make([]float64, s.size)
	for v := range s.vectors.Rows {
		for i, x := range s.vectors.Row(v) {
			if s.lengths[i] > 0 {
				sums[i] += x * x
			}
		}
	}
	return sums
}

// drawDistinct draws up to count indices in turn, each with a probability in
// proportion to its weight among those that are left. Exponential clocks that
// run at the weights ring in just that order. It destroys the weights.
func drawDistinct(random *rand.Rand, weights []float64, count int) []int {
	for i, weight := range weights {
		weights[i] = -random.ExpFloat64() / weight
	}
	return largest(weights, count)
}

// largest returns the indices of the count largest keys above -Inf, in order.
func largest(keys []float64, count int) []int {
	var order []int
	trim := func() {
		slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(keys[j], keys[i]), i-j) })
		order = order[:min(count, len(order))]
	}
	bar := math.Inf(-1)
	for i, key := range keys {
		if key > bar {
			if order = append(order, i); len(order) == 2*count {
				trim()
				bar = keys[order[count-1]]
			}
		}
	}
	trim()
	return order
}

// drawAndScale is the textbook's choice, in the order of the first draws.
func (s *side) drawAndScale(random *rand.Rand) (choice, error) {
	shares := s.shares()
	cumulative := slices.Clone(shares)
	for i := 1; i < s.size; i++ {
		cumulative[i] += cumulative[i-1]
	}
	var c choice
	times := map[int]int{}
	for draw := range s.count {
		var i int
		if len(s.picks) > 0 {
			i = s.picks[draw]
		} else {
			at := (1 - random.Float64()) * cumulative[s.size-1]
			i = sort.SearchFloat64s(cumulative, at)
		}
		if shares[i] == 0 {
			return c, s.badPick(i, "has probability 0, so the textbook's method cannot scale it; pick another")
		}
		if times[i]++; times[i] == 1 {
			c.indices = append(c.indices, i)
		}
	}
	for _, i := range c.indices {
		c.factors = append(c.factors, math.Sqrt(float64(times[i])/float64(s.count))/math.Sqrt(shares[i]))
	}
	return c, nil
}
