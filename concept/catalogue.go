package concept

import (
	"cmp"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/matrix"
)

const (
	// batchOfLists is how many rows get their scores from one product, and
	// shelfWidth for how many columns. The scores stay in the cache.
	batchOfLists = 96
	shelfWidth   = 256
)

// catalogue is a model's columns, arranged to draw up many lists. Products in
// float32 only screen the columns: those that may belong in a list get the score
// that [Profile.Score] gives, so the lists are those of [Profile.Recommend].
//
// The longest columns come first. A row stops at the shelf from which on no column
// is long enough to reach its list (Teflioudi, Gemulla and Mykytiuk, 2015).
type catalogue struct {
	model   *Model
	order   []int32                // the columns, as they are shelved
	vectors *matrix.Dense[float64] // their entries of V, in that order
	shelves []shelf
	spread  float64 // the largest size of a column's bias
}

// shelf is some columns. Below their k entries of V come their biases over the
// spread, and then ones.
type shelf struct {
	columns *blas.Packed[float32]
	// The greatest length and bias, on this shelf and all later ones.
	length, bias float64
}

func newCatalogue(m *Model) *catalogue {
	v := m.Components()
	k, n := v.Dims()
	c := &catalogue{model: m, order: make([]int32, n), vectors: matrix.NewDense[float64](n, k, nil), shelves: make([]shelf, (n+shelfWidth-1)/shelfWidth)}
	lengths, biases := make([]float64, n), make([]float64, n)
	if m.predictor != nil {
		biases = m.predictor.columnBiases
	}
	for i := range k {
		for j, x := range v.Row(i) {
			lengths[j] += x * x
		}
	}
	for j := range n {
		c.order[j], lengths[j], c.spread = int32(j), math.Sqrt(lengths[j]), max(c.spread, math.Abs(biases[j]))
	}
	slices.SortFunc(c.order, func(a, b int32) int { return cmp.Or(cmp.Compare(lengths[b], lengths[a]), int(a-b)) })
	places := make([]int32, n)
	for at, j := range c.order {
		places[j] = int32(at)
	}
	for j, at := range places {
		m.copyColumn(c.vectors.Row(int(at)), j)
	}
	narrow, bias := matrix.NewDense[float32](shelfWidth, k+2, nil), math.Inf(-1)
	for s := len(c.shelves) - 1; s >= 0; s-- {
		columns := c.order[s*shelfWidth : min(n, (s+1)*shelfWidth)]
		for at, j := range columns {
			row := narrow.Row(at)
			for i, x := range c.vectors.Row(s*shelfWidth + at) {
				row[i] = narrowed(x)
			}
			row[k], row[k+1], bias = narrowed(biases[j]/cmp.Or(c.spread, 1)), 1, max(bias, biases[j])
		}
		c.shelves[s] = shelf{blas.Prepack(blas.T, narrow.Slice(0, len(columns), 0, k+2)), lengths[columns[0]], bias}
	}
	return c
}

// narrowed rounds a number of size 1 or less. One that is far too small to matter
// becomes 0, since a product that underflows is slow.
func narrowed(x float64) float32 {
	if math.Abs(x) < 1e-15 {
		return 0
	}
	return float32(x)
}

// desk is one thread's room for a batch of lists.
type desk struct {
	*catalogue
	opts            RankOptions
	queries, scores *matrix.Dense[float32]
	open            []search // one for each row of the queries
	lists           [batchOfLists]leaders
}

// search is a list that is being drawn up. In the screening, a score is less the
// origin and over the unit, which puts it between -1 and 1.
type search struct {
	*Profile
	list         *leaders
	origin, unit float64
	doubt        float64 // of a screening score
}

func (c *catalogue) newDesk(opts RankOptions) *desk {
	return &desk{catalogue: c, opts: opts, queries: matrix.NewDense[float32](batchOfLists, c.vectors.Cols+2, nil), scores: matrix.NewDense[float32](batchOfLists, shelfWidth, nil)}
}

// recommend draws up the lists of a batch of rows, which last until the next call.
// A row that lies outside every concept gets an empty one.
func (d *desk) recommend(profiles []*Profile) []leaders {
	d.open = d.open[:0]
	for at, p := range profiles {
		if d.lists[at].reset(d.opts.Top, p.size()); p.hasScores() {
			d.begin(p, &d.lists[at])
		}
	}
	for s, shelf := range d.shelves {
		if d.setBars(shelf); len(d.open) == 0 {
			break
		}
		first := s * shelfWidth
		scores := d.scores.Slice(0, len(d.open), 0, min(shelfWidth, len(d.order)-first))
		blas.GemmPacked(1, 1, d.queries.Slice(0, len(d.open), 0, d.queries.Cols), shelf.columns, 0, scores)
		for at := range d.open {
			d.browse(&d.open[at], scores.Row(at), first, -float64(d.queries.Row(at)[d.queries.Cols-1]))
		}
	}
	return d.lists[:len(profiles)]
}

func (d *desk) begin(p *Profile, list *leaders) {
	k, query := len(p.vector), d.queries.Row(len(d.open))
	s := search{Profile: p, list: list, unit: cmp.Or(blas.Norm(p.vector)+d.spread, 1)}
	if predictor := d.model.predictor; predictor != nil {
		s.origin = predictor.Mean + p.bias
	}
	// The k + 2 terms are of size 2 at most in all, and each is rounded k + 4 times at most.
	s.doubt = float64(k+6)*0x1p-23 + p.slack()/s.unit
	for i, x := range p.vector {
		query[i] = narrowed(x / s.unit)
	}
	query[k] = narrowed(d.spread / s.unit)
	d.open = append(d.open, s)
}

// bar returns the screening score below which a column is surely not in the list.
func (s *search) bar() float64 { return max((s.list.bar-s.origin)/s.unit, -1) - s.doubt }

// setBars ends the searches that a shelf cannot serve. The others have the product
// subtract their bar, so that the sign of a result says whether it passes.
func (d *desk) setBars(next shelf) {
	for at := len(d.open) - 1; at >= 0; at-- {
		s, query, last := &d.open[at], d.queries.Row(at), len(d.open)-1
		bar := s.bar()
		if length := s.unit - d.spread; (length*next.length+next.bias)/s.unit >= bar {
			query[len(query)-1] = float32(-bar)
			continue
		}
		copy(query, d.queries.Row(last))
		*s, d.open = d.open[last], d.open[:last]
	}
}

// browse offers the list the columns of a shelf that pass. Their results are less the bar taken.
func (d *desk) browse(s *search, results []float32, first int, taken float64) {
	least := float32(0)
	for at := skipNegative(results, 0); at < len(results); at = skipNegative(results, at) {
		for end := min(at+signRun, len(results)); at < end; at++ {
			if results[at] < least {
				continue
			}
			if j := d.order[first+at]; d.opts.IncludeRated || !has(s.rated, j) {
				s.list.offer(int(j), s.scoreOf(int(j), d.vectors.Row(first+at)))
				least = float32(s.bar() - taken)
			}
		}
	}
}

// signRun is how many signs are tested at once.
const signRun = 16

// skipNegative passes over whole runs of negative values, from one at an even index.
func skipNegative(values []float32, from int) int {
	const signs = 1<<63 | 1<<31
	words := scratch.As[uint64](scratch.Bytes(values[from:]))
	for ; len(words) >= signRun/2; words, from = words[signRun/2:], from+signRun {
		if (words[0]&words[1]&words[2]&words[3])&(words[4]&words[5]&words[6]&words[7])&signs != signs {
			break
		}
	}
	return from
}
