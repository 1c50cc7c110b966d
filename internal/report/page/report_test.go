package page

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/matrix"
)

var testAxes = Axes{Names: strings.Fields("PC1 PC2 PC3 PC4 PC5 PC6 PC7 PC8 PC9")}

// sampleOf thins n normal rows, each as change leaves it.
func sampleOf(n int, change func(i int, r *Row)) *Rows {
	s, random := NewSample(testAxes, "kind", Limits{20, 5, .99}, 0), rand.New(rand.NewPCG(1, 2))
	var r Row
	for i := range n {
		r = Row{Q: random.Float64(), Value: math.NaN()}
		for c := range r.Scores {
			r.Scores[c] = random.NormFloat64()
			r.T2 += r.Scores[c] * r.Scores[c]
		}
		change(i, &r)
		s.Add(&r)
	}
	return s.Rows()
}

func legendOf(r *Rows) (keys []string) {
	for _, key := range r.cloud.Legend.Keys {
		keys = append(keys, key.Text)
	}
	return keys
}

func TestThinningKeepsWhatMatters(t *testing.T) {
	const n = 200_000
	rare, far, edge, gap := n/2, n/3, n/4, n/5
	change := func(i int, r *Row) {
		switch r.Group = "common"; i {
		case rare:
			r.Group = "rare"
		case far:
			r.Q = 9
		case edge:
			r.Scores[7] = -9
		case gap:
			r.Scores[0] = math.NaN()
		}
	}
	r := sampleOf(n, change)
	kept, early := map[int]bool{}, 0
	for _, row := range r.rows {
		if kept[row.number-1] = true; row.number <= n/2 {
			early++
		}
	}
	if !kept[rare] || !kept[far] || !kept[edge] || kept[gap] {
		t.Errorf("kept the rare row: %v, the far: %v, the edge: %v, the gap: %v", kept[rare], kept[far], kept[edge], kept[gap])
	}
	if m := len(r.rows); m != len(kept) || m < randomRows || m > randomRows+1000 || math.Abs(float64(early-m/2)) > 2*math.Sqrt(float64(m)) {
		t.Errorf("kept %d rows, %d distinct, %d from the first half", m, len(kept), early)
	}
	if want := []string{sprintf("common (%d)", n-2), "rare (1)"}; !slices.Equal(legendOf(r), want) {
		t.Errorf("the legend is %q, want %q", legendOf(r), want)
	}
	if caption := r.Scores("")[0].Caption; !strings.Contains(caption, sprintf("Thinned to %d of %d rows", len(r.rows), n-1)) {
		t.Errorf("the caption is %q", caption)
	}
	if !slices.Equal(r.cloud.Labels, sampleOf(n, change).cloud.Labels) {
		t.Error("a second sample differs")
	}
}

func TestSmallGroupsAreOther(t *testing.T) {
	r := sampleOf(1000, func(i int, r *Row) {
		if r.Group = fmt.Sprint("g", i); i >= 760 { // after the groups that are counted
			r.Group = ""
		} else if i < 120 {
			r.Group = fmt.Sprint("z", i%figure.MaxGroups)
		}
	})
	if keys := legendOf(r); len(keys) != figure.MaxGroups+1 || keys[0] != "z0 (10)" || keys[figure.MaxGroups] != "other or missing (880)" {
		t.Errorf("the legend is %q", keys)
	}
}

func TestScaleFollowsTheValues(t *testing.T) {
	r := sampleOf(figure.Shades, func(i int, r *Row) { r.Value = 1e9 + float64(i) })
	for i, row := range r.rows {
		if r.cloud.Style[i] != row.number {
			t.Errorf("row %d has style %d", row.number, r.cloud.Style[i])
		}
	}
	if l := r.cloud.Legend; l.Low != "1e+09" || l.High != "1.000000047e+09" {
		t.Errorf("the scale runs from %s to %s", l.Low, l.High)
	}
}

func TestBiplotKeepsTheAnglesOfTheLoadings(t *testing.T) {
	r := sampleOf(100, func(_ int, r *Row) { r.Scores[0] *= 50 })
	loadings := Variables{testAxes, func(int) string { return "" }, matrix.NewDense(1, 9, []float64{3, -4, 1, 1, 1, 1, 1, 1, 1})}
	chart := r.Biplot(loadings, []float64{50, 1, 1, 1, 1, 1, 1, 1, 1}, "")[0].Views[0].Figure.(figure.Chart)
	p, tip := chart.Draw().Points, chart.Tags[0]
	pixels := func(s figure.Scale, v float64) float64 { return v * (s.To - s.From) / (s.High - s.Low) }
	if slope := pixels(p.Y, tip.Y) / pixels(p.X, tip.X); math.Abs(slope-4./3) > 1e-12 { // y runs down
		t.Errorf("the arrow's slope is %v, want 4/3", slope)
	}
}

// Long labels that must all be escaped, the most groups, and long numbers.
func TestTheLargestPageIsUnder5MB(t *testing.T) {
	if testing.Short() {
		t.Skip("the page is large")
	}
	long := func(i int) string { return fmt.Sprint(strings.Repeat("<&", 100), i) }
	r := sampleOf(30_000, func(i int, r *Row) {
		r.Label, r.Group = long(i), long(i%600)
		for c := range r.Scores {
			r.Scores[c] *= 1e-5
		}
	})
	v, random := Variables{testAxes, long, matrix.NewDense[float64](50_000, 9, nil)}, rand.New(rand.NewPCG(3, 4))
	for i := range v.Values.Data {
		v.Values.Data[i] = random.Float64() / 3
	}
	var page Report
	page.Add("all", r.Scores(""), r.Biplot(v, slices.Repeat([]float64{1}, 9), ""), r.Distances(), v.Circle(), v.Bars("", "", false), v.Table("", "", 1), v.Table("", "", 2))
	var text strings.Builder
	if err := page.WriteHTML(&text); err != nil {
		t.Fatal(err)
	}
	if t.Log(text.Len(), "bytes"); text.Len() > 5e6 || strings.Contains(text.String(), "<&") {
		t.Error("the page is too large, or holds a label as markup")
	}
	for _, card := range page.Figures() {
		if !slices.Contains(FigureNames(), card.Name) {
			t.Errorf("FigureNames lacks %s", card.Name)
		}
	}
}
