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

func cloudOf(xs, ys []float64) *Cloud {
	return &Cloud{Columns: []Column{{"x", xs}, {"y", ys}}, Styles: []Style{{Color: Orange}}, Style: make([]int, len(xs))}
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
		{Count, .5, 2.5, "1 2"},
		{Count, .5, 19.5, "1 5 10 15"},
		{Exponent, -1, 2, "0.1 1 10 100"},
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
		d := Chart{Y: Axis{Column: 1}, Cloud: cloudOf(values, values)}.Draw()
		for i := range values {
			if p := d.Points.at(i); !(p.x > d.Points.X.From && p.x < d.Points.X.To && p.y > d.Points.Y.To && p.y < d.Points.Y.From) {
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
	d := Chart{Title: "I", Y: Axis{Column: 1}, Height: 100, Cloud: cloudOf([]float64{1.1, 2.3}, []float64{5.1, 3.3})}.Draw()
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
	tint := 0xff + d.Points.Cloud.Opacity()*(float64(Orange.G)-0xff)
	for p, want := range map[point]float64{d.Points.at(0): tint, d.Points.at(1): tint, {margin + 3, 20}: float64(ink.G), {2, 2}: 0xff} {
		if math.Abs(green(p)-want) > 2 {
			t.Errorf("the green at %v is %v, want %v", p, green(p), want)
		}
	}
}
