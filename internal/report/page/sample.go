package page

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// What a sample keeps.
const (
	randomRows   = 12000
	furthestRows = 250 // by T², and by Q
	edgeRows     = 25  // at each end of each axis, and of a colour scale
	groupRows    = 5   // of each group
	trackedGroup = 500 // the groups that are counted; any later ones are "other"
	longestLabel = 80
)

// Row is a row of the data, as the figures see it.
type Row struct {
	Scores [MaxAxes]float64
	T2, Q  float64 // 0 if they were not measured
	Label  string  // empty if it has none
	// Group and Value are the row's cell in the column that colours it: its text,
	// which is empty if it is missing or known to be a number, and its number or NaN.
	Group string
	Value float64
	// MayBeMissing says that the text is a word such as NA or None: a gap among
	// numbers, but a group among other words.
	MayBeMissing bool

	number int     // from 1
	lot    float64 // drawn at random
}

// Sample thins any number of rows to those worth drawing, in one pass and in
// bounded memory. The same rows and seed give the same sample.
type Sample struct {
	axes     Axes
	colorBy  string
	limits   Limits
	lots     *rand.Rand
	criteria []criterion
	groups   map[string]*group

	seen, scored int
	outliers     int
	missing      int // rows without a cell to be coloured by
	doubtful     int // and with one that may be missing
	// What those cells were: not all numbers, not all whole, known to be numbers.
	text, fractions, measured bool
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

type group struct {
	keeper[*Row]
	name  string
	value float64
	count int
}

// NewSample starts a sample. ColorBy names the column that colours the rows, if
// one does, and the limits are zero if the distances are not measured.
func NewSample(axes Axes, colorBy string, limits Limits, seed uint64) *Sample {
	s := &Sample{axes: axes, colorBy: colorBy, limits: limits, lots: rand.New(rand.NewPCG(seed, 0)), groups: map[string]*group{}}
	keep := func(limit int, key func(*Row) float64) {
		s.criteria = append(s.criteria, criterion{keeper[*Row]{limit: limit}, key})
	}
	keep(randomRows, func(r *Row) float64 { return r.lot })
	for _, sign := range []float64{-1, 1} {
		keep(edgeRows, func(r *Row) float64 { return sign * r.Value })
		for c := range axes.shown() {
			keep(edgeRows, func(r *Row) float64 { return sign * r.Scores[c] })
		}
	}
	if limits.T2 > 0 {
		keep(furthestRows, func(r *Row) float64 { return -r.T2 })
	}
	if limits.Q > 0 {
		keep(furthestRows, func(r *Row) float64 { return -r.Q })
	}
	return s
}

// Add takes the next row, of which it keeps no reference. One whose scores are
// not finite is counted but not drawn.
func (s *Sample) Add(r *Row) {
	s.seen++
	check := 0*r.T2 + 0*r.Q
	for _, score := range r.Scores {
		check += 0 * score
	}
	if math.IsNaN(check) {
		return
	}
	s.scored++
	if r.number, r.lot = s.seen, s.lots.Float64(); s.limits.T2 > 0 && s.limits.excess(r) > 1 {
		s.outliers++
	}
	var kept *Row
	offer := func(k *keeper[*Row], key float64) {
		if math.IsNaN(key) || !k.wants(key) {
			return
		}
		if kept == nil {
			kept = new(*r)
			kept.Label, kept.Group = figure.Shorten(r.Label, longestLabel), strings.Clone(r.Group)
		}
		k.add(key, kept)
	}
	for i := range s.criteria {
		offer(&s.criteria[i].keeper, s.criteria[i].key(r))
	}
	if g := s.tally(r); g != nil {
		offer(&g.keeper, r.lot)
	}
}

// tally notes a row's cell in the column that colours it, and returns its group or nil.
func (s *Sample) tally(r *Row) *group {
	switch {
	case r.Group == "" && math.IsNaN(r.Value):
		s.missing++
		return nil
	case r.Group == "":
		s.measured = true
		return nil
	case r.MayBeMissing:
		s.doubtful++
	case math.IsNaN(r.Value):
		s.text = true
	case r.Value != math.Trunc(r.Value):
		s.fractions = true
	}
	g := s.groups[r.Group]
	if g == nil && len(s.groups) < trackedGroup {
		g = &group{keeper: keeper[*Row]{limit: groupRows}, name: strings.Clone(r.Group), value: r.Value}
		s.groups[g.name] = g
	}
	if g != nil {
		g.count++
	}
	return g
}

// continuous reports whether the colours are a scale. A few whole numbers in a
// label column are taken as the codes of groups.
func (s *Sample) continuous() bool {
	return s.measured || !s.text && (s.fractions || len(s.groups) > figure.MaxGroups)
}

// rows returns the sample in the order of its lots, so that no group is drawn
// over another, and the rows that were kept for a reason lie on top.
func (s *Sample) rows() []*Row {
	var rows []*Row
	for i := range s.criteria {
		rows = append(rows, s.criteria[i].items()...)
	}
	if !s.continuous() {
		for _, g := range s.groups {
			rows = append(rows, g.items()...)
		}
	}
	slices.SortFunc(rows, func(a, b *Row) int { return cmp.Or(cmp.Compare(a.lot, b.lot), a.number-b.number) })
	return slices.Compact(rows)
}

// account says which rows are drawn, if not all.
func (s *Sample) account(drawn int) (text string) {
	if s.scored < s.seen {
		text += sprintf(" Incomplete rows are not drawn: %d of %d.", s.seen-s.scored, s.seen)
	}
	if drawn == s.scored {
		return text
	}
	text += sprintf(" Thinned to %d of %d rows: %d at random, the %d at each end of each axis", drawn, s.scored, randomRows, edgeRows)
	if s.limits.T2 > 0 {
		text += sprintf(", the %d furthest by each distance", furthestRows)
	}
	if len(s.groups) == trackedGroup && !s.continuous() {
		text += sprintf(", and up to %d of each of the first %d groups", groupRows, trackedGroup)
	} else if len(s.groups) > 0 && !s.continuous() {
		text += sprintf(", and up to %d of every group", groupRows)
	}
	return text + ". So the edges look more crowded than they are."
}
