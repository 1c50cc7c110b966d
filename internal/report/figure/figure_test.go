package figure

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"
)

func chartOf(xs, ys []float64) Chart {
	cloud := &Cloud{Columns: []Column{{"x", xs}, {"y", ys}}, Style: Style{Color: Orange}, Labels: make([]string, len(xs)), Radius: 4}
	return Chart{Title: "I", Y: Axis{Column: 1}, Layers: []Layer{{Cloud: cloud}}}
}

func shapesOf[S shape](d *Drawing) (found []S) {
	for _, s := range d.shapes {
		if s, ok := s.(S); ok {
			found = append(found, s)
		}
	}
	return found
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		unit      Unit
		low, high float64
		want      string
	}{
		{Number, -.31, .31, "-0.2 0 0.2"},
		{Number, 1e6 + .1, 1e6 + .3, "1000000.1 1000000.15 1000000.2 1000000.25 1000000.3"},
		{Number, 0, 0, "-1 -0.5 0 0.5 1"},
		{Amount, 3e300, 4e300, "0 1e+300 2e+300 3e+300 4e+300"},
		{Share, .1, .3, "0% 10% 20% 30%"},
		{Share, -.1, .3, "-10% 0% 10% 20% 30%"},
		{Count, .5, 2.5, "1 2"},
		{Count, .5, 19.5, "1 5 10 15"},
		{Logarithmic, .1, 100, "0.1 1 10 100"},
	} {
		a := Axis{Unit: c.unit}
		var got []string
		for _, tick := range a.ticks(a.scale([]float64{c.low, c.high}), 5) {
			got = append(got, tick.text)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("from %v to %v the ticks are %q, want %s", c.low, c.high, got, c.want)
		}
	}
}

func TestPointsLieWithinTheAxesAtAnyScale(t *testing.T) {
	for _, values := range [][]float64{{0, 0}, {7, 7}, {1, 1 + 0x1p-52}, {-1e300, 1e300}, {1e-300, 2e-300}, {0, 5e-324}} {
		for i, m := range shapesOf[mark](chartOf(values, values).Draw()) {
			if p := m.at; !(p.x > 60 && p.x < Width-margin && p.y > 42 && p.y < 520) {
				t.Errorf("of %v, point %d is at %v", values, i, p)
			}
		}
	}
}

func TestCrowdedLabelsNeverTouch(t *testing.T) {
	l := labeller{area: box{0, 0, 300, 300}}
	for i := range 60 {
		l.place(fmt.Sprint("a long name ", i), ink, point{280, 150 + float64(i)}, 0)
	}
	if len(l.taken) < 8 {
		t.Errorf("only %d labels found room", len(l.taken))
	}
	for i, b := range l.taken {
		if !l.area.holds(b) || slices.ContainsFunc(l.taken[:i], b.overlaps) {
			t.Errorf("label %d, at %v, touches another or the edge", i, b)
		}
	}
}

func TestSVGKeepsTextAsText(t *testing.T) {
	var file bytes.Buffer
	if err := (Bars{Title: `"<a>`, Panels: []Panel{{"p", []string{"</text>&\x00\xff\u202e名"}, []float64{0}}}}).Draw().WriteSVG(&file); err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Text []string `xml:"text"`
	}
	if err := xml.Unmarshal(file.Bytes(), &svg); err != nil {
		t.Fatal(err)
	}
	if want := []string{`"<a>`, "p", "</text>&\ufffd\ufffd\ufffd名", "0"}; !slices.Equal(svg.Text, want) {
		t.Errorf("the texts are %q, want %q", svg.Text, want)
	}
}

func TestPNGShowsThePointsAndTheText(t *testing.T) {
	chart := chartOf([]float64{1.1, 2.3}, []float64{5.1, 3.3})
	chart.Height = 100
	d := chart.Draw()
	marks := shapesOf[mark](d)
	var file bytes.Buffer
	if err := d.WritePNG(&file); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	green := func(p point) float64 {
		return float64(color.NRGBAModel.Convert(picture.At(int(density*p.x), int(density*p.y))).(color.NRGBA).G)
	}
	tint := 0xff + marks[0].opacity*(float64(Orange.G)-0xff)
	for p, want := range map[point]float64{marks[0].at: tint, marks[1].at: tint, {margin + 3, 20}: float64(ink.G), {2, 2}: 0xff} {
		if math.Abs(green(p)-want) > 2 {
			t.Errorf("the green at %v is %v, want %v", p, green(p), want)
		}
	}
}

func TestEqualAxesKeepDistances(t *testing.T) {
	chart := chartOf([]float64{0, 100, 0}, []float64{0, 0, 1e-3})
	chart.Equal, chart.Height = true, 200
	m := shapesOf[mark](chart.Draw())
	if ratio := m[0].at.distance(m[1].at) / m[0].at.distance(m[2].at); math.Abs(ratio/1e5-1) > 1e-6 {
		t.Errorf("the distances are as %v to 1", ratio)
	}
}

func TestShortenedNamesStayDistinct(t *testing.T) {
	long := func(middle string) string { return "Gene expression in the " + middle + " of the left hemisphere" }
	names := []string{long("cortex"), long("thalamus"), long("cortex"), "short", strings.Repeat("a", 40) + "1" + strings.Repeat("a", 40) + "x" + strings.Repeat("a", 40)}
	names = append(names, strings.Replace(names[4], "1", "2", 1), strings.Replace(names[4], "x", "y", 1))
	short := ShortenAll(names, 20)
	for i := range names {
		for j := range i {
			if (names[i] == names[j]) != (short[i] == short[j]) || len([]rune(short[i])) > 20 {
				t.Errorf("%q and %q became %q and %q", names[i], names[j], short[i], short[j])
			}
		}
	}
	if !strings.Contains(short[1], "thal") || short[3] != "short" {
		t.Errorf("the names became %q", short)
	}
}

func TestLegendsKeepTheirCounts(t *testing.T) {
	var d Drawing
	Legend{Keys: []Key{{Text: strings.Repeat("wide ", 30), Count: 1234567}}}.draw(&d, 0, Width, 0)
	if got := shapesOf[text](&d)[0].text; !strings.HasSuffix(got, " (1,234,567)") || len(got) > 60 {
		t.Errorf("the key is %q", got)
	}
}

func TestAccentsAreDrawnAndOtherScriptsReported(t *testing.T) {
	draw := func(s string) *Drawing {
		return &Drawing{Width: 40, Height: 40, shapes: []shape{heading(point{5, 20}, s, titleSize)}}
	}
	pictures := map[string]string{}
	for _, letter := range []string{"e", "é", "ê", "ế", "ệ", "ẻ", "o", "ơ", "s", "ș", "ǎ", "Ő", "Ж"} {
		var file strings.Builder
		if err := draw(letter).WritePNG(&file); err != nil || draw(letter).Lacks() != nil || pictures[file.String()] != "" {
			t.Errorf("%s lacks %q, or looks like %q: %v", letter, draw(letter).Lacks(), pictures[file.String()], err)
		}
		pictures[file.String()] = letter
	}
	if d := draw("a東e\u0301東"); string(d.Lacks()) != "東" || strings.Contains(d.SVG(), "textLength") {
		t.Errorf("it lacks %q, and is written as %s", d.Lacks(), d.SVG())
	}
}
