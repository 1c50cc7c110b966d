package page

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/report/figure"
)

// Timeline is a value for each of any number of rows, in bounded memory. When they are
// too many it joins neighbours into spans, of which it keeps the lowest, the highest
// and the highest alarm. The zero value is empty.
type Timeline struct {
	spans        []span
	width        int // rows in a span, less one
	rows, alarms int
	unlabelled   bool
}

const mostSpans = 2000

type span struct{ low, high, alarm moment }

type moment struct {
	number int // 0 if there is none
	label  string
	value  float64
	alarm  bool
}

func (s *span) join(m moment) {
	if m.number == 0 {
		return
	}
	lower, higher := s.low.number == 0 || m.value < s.low.value, s.high.number == 0 || m.value > s.high.value
	worse := m.alarm && (s.alarm.number == 0 || m.value > s.alarm.value)
	if lower || higher || worse {
		m.label = figure.Shorten(m.label, longestLabel) // a copy
	}
	if lower {
		s.low = m
	}
	if higher {
		s.high = m
	}
	if worse {
		s.alarm = m
	}
}

// Add takes the next row, whose number counts from 1. One without a finite value is left out.
func (t *Timeline) Add(number int, label string, value float64, alarm bool) {
	if math.IsNaN(0 * value) {
		return
	}
	if t.rows == mostSpans*(t.width+1) {
		for i := range mostSpans / 2 {
			joined, next := t.spans[2*i], t.spans[2*i+1]
			joined.join(next.low)
			joined.join(next.high)
			joined.join(next.alarm)
			t.spans[i] = joined
		}
		t.spans, t.width = t.spans[:mostSpans/2], 2*t.width+1
	}
	if t.rows%(t.width+1) == 0 {
		t.spans = append(t.spans, span{})
	}
	t.spans[len(t.spans)-1].join(moment{number, label, value, alarm})
	if t.rows++; alarm {
		t.alarms++
	}
	t.unlabelled = t.unlabelled || label == ""
}

// Watch says how to draw a [Timeline].
type Watch struct {
	Name           string // see [FigureName]
	Title, Caption string
	Quantity       string
	Label          string  // what the rows' labels are
	Limit          float64 // none unless it is positive
}

// Cards returns the values in their order, with the alarms marked. The axis shows the
// rows' labels if they tell them apart, as times do.
func (t *Timeline) Cards(w Watch) []Card {
	var moments []moment
	for _, s := range t.spans {
		moments = append(moments, s.low, s.high, s.alarm)
	}
	slices.SortFunc(moments, func(a, b moment) int { return a.number - b.number })
	if moments = slices.DeleteFunc(slices.Compact(moments), func(m moment) bool { return m.number == 0 }); len(moments) == 0 {
		return nil
	}
	state := &figure.Field{Groups: []figure.Group{{Name: "no alarm", Count: t.rows - t.alarms}, {Name: "alarm", Count: t.alarms, Color: alarmColor}}}
	cloud := &figure.Cloud{
		Noun: "row", Total: t.rows, Columns: []figure.Column{{Name: "row"}, {Name: w.Quantity}},
		Style: figure.Style{Color: figure.Blue}, Radius: max(1.3, .7*figure.RadiusFor(len(moments))), Fields: []*figure.Field{state}, Color: state,
	}
	for _, m := range moments {
		cloud.Labels, cloud.Numbers = append(cloud.Labels, m.label), append(cloud.Numbers, m.number)
		if state.Group = append(state.Group, 0); m.alarm {
			state.Group[len(state.Group)-1] = 1
		}
		cloud.Columns[0].Values, cloud.Columns[1].Values = append(cloud.Columns[0].Values, float64(m.number)), append(cloud.Columns[1].Values, m.value)
	}
	chart := figure.Chart{
		Title: w.Title, Wide: true, Height: lowChart, Layers: []figure.Layer{{Cloud: cloud, Line: true}},
		X: figure.Axis{Title: "row", Unit: figure.Count}, Y: figure.Axis{Title: w.Quantity, Column: 1, Unit: figure.Amount},
	}
	_, different := columns.Distinctive([][]string{cloud.Labels})
	if cloud.Vague = 2*different <= len(moments); !cloud.Vague && !t.unlabelled {
		chart.X.Unit, chart.X.Title = figure.Labelled, w.Label
	}
	if w.Limit > 0 {
		chart.Rules = []figure.Rule{{At: w.Limit, Text: "limit " + figure.Round(w.Limit, 3)}}
		if _, high := cloud.Columns[1].Values.Range(); high > 10*w.Limit {
			chart.Y.Unit, w.Caption = figure.Logarithmic, w.Caption+logarithmic
		}
	}
	if t.width > 0 {
		w.Caption += withCounts(" Of every %d rows, the lowest, the highest and the highest alarm are drawn; the counts are of all.", t.width+1)
	}
	return []Card{{Name: w.Name, Views: []View{{Figure: chart}}, Caption: w.Caption, Wide: true}}
}

// alarmColor is the place of vermilion in the palette.
const alarmColor = 4
