package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/pca"
)

// What a history keeps.
const (
	mostAlarms  = 5000
	mostBadRows = 1000
	mostCauses  = 10 // of a distance in an alarm
)

// history follows T² and Q through any number of rows, in bounded memory. Its pairs
// are of T² and then Q.
type history struct {
	limits     [2]float64
	run        int
	variable   func(int) string
	labelNames []string
	id         int // the label that was asked to name the rows, or -1

	first []moment // the rows so far, until the label is chosen
	named bool
	label int // or -1
	// Unless the rows are ordered, each outlier is an alarm by itself, and there are no lines.
	ordered  bool
	evidence string // for that, if it was needed

	lines   [2]page.Timeline
	current alarm // the outliers in a row so far
	alarms  []alarm
	count   int // of alarms, also those that are not kept
	overall [2]blame
	bad     []moment
	badRows int
}

// moment is a row.
type moment struct {
	number    int // from 1
	labels    []string
	scores    [2]float64 // the first, in a fit
	distances [2]float64
	causes    [2][]cause // of those over their limits
	problem   string
}

// alarm is a run of outliers.
type alarm struct {
	first, last, rows int
	from, to          string // their labels
	peaks             [2]float64
	weight            float64    // the distances that are over their limits, summed as multiples of those
	blames            [2]blame   // while it lasts
	causes            [2][]cause // once it has ended
	main              []cause    // of both distances together
}

func newHistory(limits page.Limits, run int, names, labelNames []string, id int) *history {
	return &history{limits: [2]float64{limits.T2, limits.Q}, run: max(1, run), variable: byName(names), labelNames: labelNames, id: id, ordered: true}
}

// momentOf leaves out the variables that add under a thousandth, so that a wide row takes little room.
func (h *history) momentOf(d pca.Distance, c pca.Contributions) moment {
	m := moment{distances: [2]float64{d.T2, d.Q}}
	for s, parts := range [2][]float64{c.T2, c.Q} {
		for j := 0; j < len(parts) && m.distances[s] > h.limits[s]; j++ {
			if 1000*parts[j] >= m.distances[s] {
				m.causes[s] = append(m.causes[s], cause{j, parts[j]})
			}
		}
	}
	return m
}

// add takes the next row, whose labels the caller may use again.
func (h *history) add(m moment) {
	if h.named {
		h.take(m)
		return
	}
	m.labels = slices.Clone(m.labels)
	if h.first = append(h.first, m); len(h.first) == columns.NamingRows {
		h.name()
	}
}

// name chooses the label of the rows, judges their order, and takes those that have waited for that.
func (h *history) name() {
	cells := make([][]string, len(h.labelNames))
	var scores [][2]float64
	for _, m := range h.first {
		scores = append(scores, m.scores)
		for c, label := range m.labels {
			cells[c] = append(cells[c], label)
		}
	}
	h.named, h.label = true, columns.Moments(h.labelNames, cells, h.id)
	if !h.ordered {
		h.evidence = orderEvidence(h.labelNames, cells, scores)
		if h.ordered = h.evidence != ""; !h.ordered && h.id >= 0 {
			h.label = h.id
		}
	}
	for _, m := range h.first {
		h.take(m)
	}
	h.first = nil
}

func (h *history) take(m moment) {
	label := ""
	if h.label >= 0 {
		label = m.labels[h.label]
	}
	if m.problem != "" {
		if h.badRows++; len(h.bad) < mostBadRows {
			h.bad = append(h.bad, moment{number: m.number, labels: []string{page.Text(label).Text}, problem: page.Text(m.problem).Text})
		}
	}
	a := &h.current
	switch {
	case math.IsNaN(m.distances[0]):
		return
	case m.distances[0] > h.limits[0] || m.distances[1] > h.limits[1]:
		if a.rows++; a.rows == 1 {
			a.first, a.from = m.number, page.Text(label).Text
		}
		a.last, a.to = m.number, label
	default:
		h.endAlarm()
	}
	for s, distance := range m.distances {
		over := distance > h.limits[s]
		if h.ordered {
			h.lines[s].Add(m.number, label, distance, over && a.rows >= h.run)
		}
		if a.rows > 0 {
			a.peaks[s] = max(a.peaks[s], distance)
		}
		if over {
			a.blames[s].total += distance
			for _, c := range m.causes[s] {
				a.blames[s].add(c.variable, c.part)
			}
		}
	}
	if !h.ordered {
		h.endAlarm()
	}
}

// endAlarm files the current run, if it is long enough.
func (h *history) endAlarm() {
	if h.current.rows == 0 {
		return
	}
	a := h.current
	if h.current = (alarm{}); a.rows < h.run {
		return
	}
	var both blame
	for s, b := range a.blames {
		if b.total > 0 {
			both.join(b, 1/h.limits[s])
			h.overall[s].join(b, 1)
			a.causes[s] = b.leading(mostCauses)
		}
	}
	a.to, a.weight, a.main, a.blames = page.Text(a.to).Text, both.total, both.leading(3), [2]blame{}
	if h.count, h.alarms = h.count+1, append(h.alarms, a); len(h.alarms) == mostAlarms+mostAlarms/4 {
		h.keepWorst()
	}
}

func (h *history) keepWorst() {
	slices.SortStableFunc(h.alarms, func(a, b alarm) int { return cmp.Compare(b.weight, a.weight) })
	h.alarms = h.alarms[:min(len(h.alarms), mostAlarms)]
}
