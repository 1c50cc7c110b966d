package figure

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
)

// Field is a group or a number for each point of a cloud, by which it can be coloured.
type Field struct {
	Name   string  `json:"name"`
	Groups []Group `json:"groups"`
	Group  []int   `json:"group"`            // for each point its place in Groups, or -1; nil for numbers
	Values Values  `json:"values,omitempty"` // for each point, or NaN
	// Knee, unless it is 0, makes the colours of Values logarithmic from so far above the least.
	Knee float64 `json:"knee"`
	// Missing counts the points that have nothing, before they were thinned.
	Missing int  `json:"missing"`
	Label   bool `json:"label"` // it tells what a point is, and so goes with its name
}

// MarshalJSON keeps every digit of a label, because the page exports it. The legend's are rounded.
func (f *Field) MarshalJSON() ([]byte, error) {
	type plain Field
	all := struct {
		*plain
		Values json.RawMessage `json:"values,omitempty"`
		Digits int             `json:"digits"`
	}{plain: (*plain)(f), Digits: f.Values.Digits()}
	if f.Label && f.Values != nil {
		all.Values = f.Values.list(-1)
	} else if f.Values != nil {
		all.Values = f.Values.list(all.Digits)
	}
	return json.Marshal(all)
}

// Group is the points that have the same text in a field.
type Group struct {
	Name  string `json:"name"`
	Count int    `json:"count"` // before they were thinned
	// Color and Shape are places in the [Palette], or -1 for a group that is "other".
	Color int `json:"color"`
	Shape int `json:"shape"`
}

// GiveStyles deals the colours and the shapes to the largest groups, in their order.
func (f *Field) GiveStyles() {
	bySize := make([]*Group, len(f.Groups))
	for i := range f.Groups {
		bySize[i] = &f.Groups[i]
	}
	slices.SortStableFunc(bySize, func(a, b *Group) int { return b.Count - a.Count })
	deal := func(most int, place func(*Group) *int) {
		next := 0
		for i := range f.Groups {
			g := &f.Groups[i]
			if *place(g) = -1; slices.Contains(bySize[:min(most, len(bySize))], g) {
				*place(g) = next
				next++
			}
		}
	}
	deal(MaxGroups, func(g *Group) *int { return &g.Color })
	deal(MaxShapes, func(g *Group) *int { return &g.Shape })
}

// Bend gives the colours a knee if the values are amounts with a long tail, such as counts,
// of which most would otherwise look alike.
func (f *Field) Bend() {
	const fewest, tail = 20, 10
	low, high := f.Values.Range()
	above := slices.DeleteFunc(slices.Clone(f.Values), func(v float64) bool { return !(v > low) })
	if slices.Sort(above); low < 0 || len(above) < fewest {
		return
	}
	if middle := above[len(above)/2] - low; tail*middle < high-low {
		f.Knee = max(middle/2, 1e-12*(high-low))
	}
}

// share returns how far along the colours a value lies.
func (f *Field) share(value, low, high float64) float64 {
	if f.Knee > 0 {
		return math.Log1p((value-low)/f.Knee) / math.Log1p((high-low)/f.Knee)
	}
	return (value/2 - low/2) / cmp.Or(high/2-low/2, 1) // in halves, because the whole range may overflow
}

func (f *Field) of(point int) Group {
	if f.Group[point] < 0 {
		return Group{Color: -1, Shape: -1}
	}
	return f.Groups[f.Group[point]]
}
