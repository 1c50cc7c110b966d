package page

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// What a sample keeps.
const (
	randomRows   = 12000
	furthestRows = 250 // by T², and by Q
	edgeRows     = 25  // at each end of each axis, and of a colour scale
	groupRows    = 5   // of each group that has a colour or a shape
	longestLabel = 200
)

// Row is a row of the data, as the figures see it.
type Row struct {
	Number  int // from 1
	Scores  [MaxAxes]float64
	T2, Q   float64 // 0 if they were not measured
	Entries []Entry // one for each [Column] of the sample

	lot float64 // drawn at random
}

// Sample thins any number of rows to those worth drawing, in one pass and in
// bounded memory. The same rows and seed give the same sample.
type Sample struct {
	axes     Axes
	limits   Limits
	lots     *rand.Rand
	criteria []criterion
	tallies  []*tally
	roster   *roster // nil unless the rows are listed

	seen, scored, outliers int
}

// Limits are those of T² and Q at a confidence. That of Q may be NaN.
type Limits struct{ T2, Q, Confidence float64 }

// excess returns the larger of a row's distances over their limits.
func (l Limits) excess(r *Row) float64 {
	if math.IsNaN(l.Q) {
		return r.T2 / l.T2
	}
	return max(r.T2/l.T2, r.Q/l.Q)
}

// criterion is a reason to keep a row. A key of NaN is none.
type criterion struct {
	keeper[*Row]
	key func(*Row) float64
}

// NewSample starts a sample. The limits are zero if the distances are not measured.
func NewSample(axes Axes, columns []Column, limits Limits, seed uint64) *Sample {
	s := &Sample{axes: axes, limits: limits, lots: rand.New(rand.NewPCG(seed, 0))}
	keep := func(limit int, key func(*Row) float64) {
		s.criteria = append(s.criteria, criterion{keeper[*Row]{limit: limit}, key})
	}
	keep(randomRows, func(r *Row) float64 { return r.lot })
	for _, sign := range []float64{-1, 1} {
		for c := range axes.shown() {
			keep(edgeRows, func(r *Row) float64 { return sign * r.Scores[c] })
		}
		if at := slices.IndexFunc(columns, func(c Column) bool { return c.Color }); at >= 0 {
			keep(edgeRows, func(r *Row) float64 { return sign * r.Entries[at].Value })
		}
	}
	if limits.T2 > 0 {
		keep(furthestRows, func(r *Row) float64 { return -r.T2 })
	}
	if limits.Q > 0 {
		keep(furthestRows, func(r *Row) float64 { return -r.Q })
	}
	for _, c := range columns {
		s.tallies = append(s.tallies, &tally{Column: c, groups: map[string]*group{}})
	}
	return s
}

// Add numbers and takes the next row, of which it keeps no reference. One whose
// scores are not finite is counted but not drawn.
func (s *Sample) Add(r *Row) {
	s.seen++
	r.Number = s.seen
	check := 0*r.T2 + 0*r.Q
	for _, score := range r.Scores {
		check += 0 * score
	}
	if math.IsNaN(check) {
		return
	}
	s.scored++
	if r.lot = s.lots.Float64(); s.limits.T2 > 0 && s.limits.excess(r) > 1 {
		s.outliers++
	}
	for c, t := range s.tallies {
		t.count(&r.Entries[c])
	}
	s.enrol(r)
	var kept *Row
	offer := func(k *keeper[*Row], key float64) {
		if math.IsNaN(key) || !k.wants(key) {
			return
		}
		if kept == nil {
			kept = r.clone()
		}
		k.add(key, kept)
	}
	for i := range s.criteria {
		offer(&s.criteria[i].keeper, s.criteria[i].key(r))
	}
	for c, t := range s.tallies {
		if g := r.Entries[c].group; g != nil && (t.Color || t.Marker) {
			offer(&g.keeper, r.lot)
		}
	}
}

// clone returns a copy that holds on to none of the reader's text.
func (r *Row) clone() *Row {
	kept := new(*r)
	kept.Entries = slices.Clone(r.Entries)
	for c, e := range kept.Entries {
		if e.group != nil {
			kept.Entries[c].Text = e.group.name
		} else {
			kept.Entries[c].Text = figure.Shorten(e.Text, longestLabel)
		}
	}
	return kept
}

// grouping returns the columns whose groups each keep some rows.
func (s *Sample) grouping() []*tally {
	return slices.DeleteFunc(slices.Clone(s.tallies), func(t *tally) bool { return !t.Color && !t.Marker || t.continuous() })
}

// rows returns the sample in the order of its lots, so that no group is drawn
// over another, and the rows that were kept for a reason lie on top.
func (s *Sample) rows() []*Row {
	var rows []*Row
	for i := range s.criteria {
		rows = append(rows, s.criteria[i].items()...)
	}
	for _, t := range s.grouping() {
		for _, g := range t.groups {
			rows = append(rows, g.items()...)
		}
	}
	slices.SortFunc(rows, func(a, b *Row) int { return cmp.Or(cmp.Compare(a.lot, b.lot), a.Number-b.Number) })
	return slices.Compact(rows)
}

// account says which rows are drawn, if not all.
func (s *Sample) account(drawn int) (text string) {
	if s.scored < s.seen {
		text += withCounts(" Incomplete rows are not drawn: %d of %d.", s.seen-s.scored, s.seen)
	}
	if drawn == s.scored {
		return text
	}
	text += withCounts(" Thinned to %d of %d rows: %d at random, the %d at each end of each axis", drawn, s.scored, randomRows, edgeRows)
	if s.limits.T2 > 0 {
		text += withCounts(", the %d furthest by each distance", furthestRows)
	}
	if grouping := s.grouping(); slices.ContainsFunc(grouping, (*tally).full) {
		text += withCounts(", and up to %d of each of the first %d groups", groupRows, trackedGroups)
	} else if len(grouping) > 0 {
		text += withCounts(", and up to %d of every group", groupRows)
	}
	return text + ". So the edges look more crowded than they are."
}
