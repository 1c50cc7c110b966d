package page

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/matrix"
)

var testAxes = Axes{Names: strings.Fields("PC1 PC2 PC3 PC4 PC5 PC6 PC7 PC8 PC9")}

var testColumns = []Column{{Name: "kind", Read: readNumber, Color: true}, {Name: "name", Read: readNumber}}

func readNumber(text string) (float64, bool) {
	if v, err := strconv.ParseFloat(text, 64); err == nil {
		return v, false
	}
	return math.NaN(), text == "NA"
}

// sampleOf thins n normal rows, each as change leaves it.
func sampleOf(n int, change func(i int, r *Row)) *Rows {
	s, random := NewSample(testAxes, testColumns, Limits{20, 5, .99}, 0), rand.New(rand.NewPCG(1, 2))
	var r Row
	for i := range n {
		r = Row{Q: random.Float64(), Entries: make([]Entry, len(testColumns))}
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
	for _, key := range r.cloud.Legends()[0].Keys {
		keys = append(keys, key.Text+withCounts(" (%d)", key.Count))
	}
	return keys
}

func TestThinningKeepsWhatMatters(t *testing.T) {
	const n = 100_000
	rare, far, edge, gap := n/2, n/3, n/4, n/5
	change := func(i int, r *Row) {
		switch r.Entries[0].Text = "common"; i {
		case rare:
			r.Entries[0].Text = "rare"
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
		if kept[row.Number-1] = true; row.Number <= n/2 {
			early++
		}
	}
	if !kept[rare] || !kept[far] || !kept[edge] || kept[gap] {
		t.Errorf("kept the rare row: %v, the far: %v, the edge: %v, the gap: %v", kept[rare], kept[far], kept[edge], kept[gap])
	}
	if m := len(r.rows); m != len(kept) || m < randomRows || m > randomRows+1000 || math.Abs(float64(early-m/2)) > 2*math.Sqrt(float64(m)) {
		t.Errorf("kept %d rows, %d distinct, %d from the first half", m, len(kept), early)
	}
	if want := []string{withCounts("common (%d)", n-2), "rare (1)"}; !slices.Equal(legendOf(r), want) {
		t.Errorf("the legend is %q, want %q", legendOf(r), want)
	}
	if caption := r.Scores("")[0].Caption; !strings.Contains(caption, withCounts("Thinned to %d of %d rows", len(r.rows), n-1)) {
		t.Errorf("the caption is %q", caption)
	}
	if !slices.Equal(r.cloud.Numbers, sampleOf(n, change).cloud.Numbers) {
		t.Error("a second sample differs")
	}
}

func TestSmallGroupsAreOther(t *testing.T) {
	r := sampleOf(1000, func(i int, r *Row) {
		if r.Entries[0].Text = fmt.Sprint("g", i); i >= 760 { // after the groups that are counted
			r.Entries[0].Text = ""
		} else if i < 120 {
			r.Entries[0].Text = fmt.Sprint("z", i%figure.MaxGroups)
		}
	})
	if keys := legendOf(r); len(keys) != figure.MaxGroups+1 || keys[0] != "z0 (10)" || keys[figure.MaxGroups] != "other or missing (880)" {
		t.Errorf("the legend is %q", keys)
	}
}

func TestScaleFollowsTheValues(t *testing.T) {
	r := sampleOf(33, func(i int, r *Row) { r.Entries[0].Text = fmt.Sprint(1_000_000_000 + i) })
	for i, style := range r.cloud.Styles() {
		if number := r.rows[i].Number; style.Color != figure.Shade(float64(number-1)/32) {
			t.Errorf("row %d has the style %v", number, style)
		}
	}
	if l := r.cloud.Legends()[0]; l.Low != "1e+09" || l.High != "1.000000032e+09" {
		t.Errorf("the scale runs from %s to %s", l.Low, l.High)
	}
}

func TestCountsWithALongTailDoNotLookAlike(t *testing.T) {
	counts := []int{0, 0, 0, 1, 1, 2, 2, 3, 5, 200}
	r := sampleOf(100, func(i int, r *Row) { r.Entries[0].Text = fmt.Sprint(float64(counts[i%10]) * 1.5) })
	// The knee is at half the median of the counts above 0, so a count of 5 lies at ln 6 / ln 201.
	for i, style := range r.cloud.Styles() {
		if count := float64(counts[(r.rows[i].Number-1)%10]); style.Color != figure.Shade(math.Log1p(count)/math.Log1p(200)) {
			t.Fatalf("a count of %v has the style %v", count, style)
		}
	}
	if l := r.cloud.Legends()[0]; l.High != "300 (logarithmic)" {
		t.Errorf("the scale ends at %s", l.High)
	}
}

func numberedVariables(format string, count int, value func(j, c int) float64) Variables {
	v := Variables{Axes: testAxes, Name: func(j int) string { return fmt.Sprintf(format, j+1) }, Values: matrix.NewDense[float64](count, 9, nil)}
	for i := range v.Values.Data {
		v.Values.Data[i] = value(i/9, i%9)
	}
	return v
}

func noise() func(j, c int) float64 {
	random := rand.New(rand.NewPCG(3, 4))
	return func(int, int) float64 { return random.NormFloat64() / 9 }
}

func TestBiplotKeepsTheAnglesOfTheLoadings(t *testing.T) {
	r := sampleOf(100, func(_ int, r *Row) { r.Scores[0] *= 50 })
	chart := r.Biplot(numberedVariables("v%d", 1, noise()), []float64{50, 1, 1, 1, 1, 1, 1, 1, 1}, "")[0].Views[0].Figure.(figure.Chart)
	stretch := chart.Layers[1].Stretch
	if x, y := stretch[0]/chart.X.Include[1], stretch[1]/chart.Y.Include[1]; math.Abs(x/y-1) > 1e-12 || chart.Height != 0 {
		t.Errorf("a loading of 1 spans %v of one axis and %v of the other", x, y)
	}
}

func TestManyVariablesLeaveNoHole(t *testing.T) {
	v, central := numberedVariables("v%d", 30_000, noise()), 0.0
	v.Values.Row(12_345)[1] = .9
	cloud, dots := v.cloud("")
	for i := range dots {
		if math.Hypot(cloud.Columns[0].Values[i], cloud.Columns[1].Values[i]) < 1./9 {
			central++
		}
	}
	// Of all, 39% lie within one standard deviation.
	if share := central / float64(len(dots)); share < .3 || len(dots) > mostDots || !slices.Contains(dots, 12_345) {
		t.Errorf("%v of %d dots lie in the middle, or the longest is missing", share, len(dots))
	}
}

func TestEveryComponentIsExplainedAtBothEnds(t *testing.T) {
	v := numberedVariables("v%d", 1000, func(j, c int) float64 { return float64((j+100*c)%1000-9) / 1e6 })
	last := v.Explain("", "")[0].Views[1].Figure.(figure.Bars).Panels[2]
	if n := len(last.Names); last.Title != "PC9" || last.Names[0] != "v200" || last.Names[n-1] != "v201" || last.Values[n/2] >= 0 {
		t.Errorf("the last panel is %v", last)
	}
	table := v.Table("", "")[0].Views[1].Table
	if top := table.Rows[0]; top[0].Text != "v200" || top[1].Text != "0.000990" {
		t.Errorf("the table of %q starts with %v", table.Header, top)
	}
}

func TestAPageKnowsIfItNamesOnlyTheLeadingVariables(t *testing.T) {
	for count, want := range map[int][2]bool{10: {false, false}, 100: {true, false}, 400: {true, true}} { // with bars, and with a table too
		var page Report
		v := numberedVariables("v%d", count, noise())
		for i, cards := range [][]Card{v.Explain("", ""), v.Table("", "")} {
			if page.Add("", cards); page.data(thrift{longest: longestLabel}).Leading != want[i] {
				t.Errorf("%d variables in %d cards: want %v", count, i+1, want[i])
			}
		}
	}
}

func TestCurvesAreForPlacesOnAScale(t *testing.T) {
	smooth := func(j, _ int) float64 { return math.Sin(float64(j) / 9) }
	for format, want := range map[string][2]bool{ // for noise, and for a smooth component
		"NIR.%d0 nm": {true, true}, "%d,5": {true, true}, "%d0 cm-1": {true, true}, "-%d": {true, true},
		"%d": {false, true}, "V%d": {false, false}, "%x": {false, false},
	} {
		for i, value := range []func(j, c int) float64{noise(), smooth} {
			if _, got := numberedVariables(format, 50, value).Explain("", "")[0].Views[0].Figure.(figure.Chart); got != want[i] {
				t.Errorf("names like %s, case %d: curves are %v", format, i, got)
			}
		}
	}
}

func TestALongTimelineKeepsItsPeaksAndAlarms(t *testing.T) {
	const n, peak, dip, quiet = 100_000, 77_777, 4_321, 50_001
	var line Timeline
	for number := 1; number <= n; number++ {
		value := map[int]float64{peak: 500, dip: -1.9}[number] + 1 + float64(number%3)
		line.Add(number, "", value, number == peak || number == quiet)
	}
	chart := line.Cards(Watch{Limit: 5})[0].Views[0].Figure.(figure.Chart)
	cloud := chart.Layers[0].Cloud
	for _, number := range []int{peak, dip, quiet} {
		if !slices.Contains(cloud.Numbers, number) {
			t.Errorf("row %d is not drawn", number)
		}
	}
	if alarms := cloud.Color.Groups[1].Count; cloud.Len() > 3*mostSpans || !slices.IsSorted(cloud.Numbers) || alarms != 2 || chart.Y.Unit != figure.Logarithmic {
		t.Errorf("%d points with %d alarms, on the scale %q", cloud.Len(), alarms, chart.Y.Unit)
	}
}

// Long labels that must all be escaped, the most groups, and long numbers.
func TestTheLargestPageIsUnder5MB(t *testing.T) {
	if testing.Short() {
		t.Skip("the page is large")
	}
	long := func(i int) string { return fmt.Sprint(strings.Repeat("<&", 100), i) }
	r := sampleOf(16_000, func(i int, r *Row) {
		r.Entries[1].Text, r.Entries[0].Text = long(i), long(i%600)
		for c := range r.Scores {
			r.Scores[c] *= 1e-5
		}
	})
	v := numberedVariables("", 20_000, noise())
	v.Name = long
	var page Report
	page.Add("all", r.Scores(""), r.Biplot(v, slices.Repeat([]float64{1}, 9), ""), r.Distances(), v.Circle(), v.Explain("", ""), v.Table("", ""), v.Table("", ""), v.Table("", ""))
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
