package page

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// color gives a cloud of rows its styles and its legend. Style 0 is that of the
// rows without a colour of their own.
func (s *Sample) color(cloud *figure.Cloud, rows []*Row) {
	cloud.Style = make([]int, len(rows))
	if s.colorBy == "" {
		cloud.Styles = []figure.Style{{Color: figure.Blue}}
		return
	}
	cloud.Styles, cloud.Legend.Title = []figure.Style{{Color: figure.Grey}}, s.colorBy
	rest := s.missing + s.doubtful
	if s.continuous() {
		shade(cloud, rows)
	} else {
		rest = s.scored - s.colorGroups(cloud, rows)
	}
	name := "other"
	if s.continuous() || rest == s.missing {
		name = "missing"
	} else if s.missing > 0 {
		name = "other or missing"
	}
	if rest > 0 {
		cloud.Legend.Keys = append(cloud.Legend.Keys, figure.Key{Text: sprintf("%s (%d)", name, rest), Style: cloud.Styles[0]})
	}
}

func shade(cloud *figure.Cloud, rows []*Row) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, r := range rows {
		if !math.IsNaN(r.Value) {
			low, high = min(low, r.Value), max(high, r.Value)
		}
	}
	digits := digitsFor(low, high, 4)
	cloud.Legend.Low, cloud.Legend.High = figure.Round(low, digits), figure.Round(high, digits)
	for step := range figure.Shades {
		cloud.Styles = append(cloud.Styles, figure.ShadeStyle(step))
	}
	for i, r := range rows {
		if !math.IsNaN(r.Value) {
			// Halves, because the whole range may overflow.
			cloud.Style[i] = 1 + int(math.Round((figure.Shades-1)*((r.Value/2-low/2)/cmp.Or(high/2-low/2, 1))))
		}
	}
}

// digitsFor returns the significant digits that resolve a range to some digits.
func digitsFor(low, high float64, digits int) int {
	if !(high > low) {
		return digits
	}
	return digits + int(min(max(0, math.Round(math.Log10(max(-low, high)/(high-low)))), 10))
}

// colorGroups styles the largest groups, and returns how many rows they have.
func (s *Sample) colorGroups(cloud *figure.Cloud, rows []*Row) (count int) {
	byName := func(a, b *group) int { return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.name, b.name)) }
	groups := slices.SortedFunc(maps.Values(s.groups), func(a, b *group) int { return cmp.Or(b.count-a.count, byName(a, b)) })
	groups = groups[:min(len(groups), figure.MaxGroups)]
	slices.SortFunc(groups, byName)
	styles := map[string]int{}
	for i, g := range groups {
		styles[g.name], count = i+1, count+g.count
		cloud.Styles = append(cloud.Styles, figure.GroupStyle(i))
		cloud.Legend.Keys = append(cloud.Legend.Keys, figure.Key{Text: sprintf("%s (%d)", g.name, g.count), Style: figure.GroupStyle(i)})
	}
	for i, r := range rows {
		cloud.Style[i] = styles[r.Group]
	}
	return count
}

// colorText returns a row's cell in the column that colours it.
func (r *Row) colorText() string {
	if r.Group != "" || math.IsNaN(r.Value) {
		return r.Group
	}
	return figure.Round(r.Value, 7)
}
