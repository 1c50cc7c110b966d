package page

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

func (p packed) at(i int) float64 {
	code := 0
	for bit := i * p.Bits; bit < (i+1)*p.Bits; bit++ {
		code = code<<1 | int(p.Codes[bit/8]>>(7-bit%8)&1)
	}
	return 2 * (p.Low/2 + p.Step/2*float64(code))
}

func (r restData) names() []string {
	text := testkit.Must(io.ReadAll(testkit.Must(zlib.NewReader(bytes.NewReader(r.Names)))))
	return strings.Split(string(text), "\n")[:r.Count]
}

func TestPackedValuesAreWithinHalfAStep(t *testing.T) {
	for _, values := range [][]float64{{3, 3}, {-1, .1, 7}, {-1e308, 0, 1e308}, {1e-300, 2e-300, 3e-300}} {
		p := pack(len(values), 11, func(i int) float64 { return values[i] })
		for i, want := range values {
			if got := p.at(i); !(math.Abs(got-want) <= .501*(slices.Max(values)/2047-slices.Min(values)/2047)) {
				t.Errorf("of %v, %v became %v", values, want, got)
			}
		}
	}
}

func TestEveryRowIsDrawnOrListed(t *testing.T) {
	const n, gap = randomRows + 3000, 77
	axes, random := Axes{Names: testAxes.Names[:2]}, rand.New(rand.NewPCG(1, 2))
	s, names := NewSample(axes, testColumns, Limits{}, 0), make([]string, n+1)
	s.List(n)
	for number := 1; number <= n; number++ {
		names[number] = fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
		r := Row{Scores: [MaxAxes]float64{float64(number), math.Sin(float64(number))}, Entries: []Entry{{Text: fmt.Sprint("g", 2-number%3)}, {Text: names[number]}}}
		if number == gap {
			r.Scores[0] = math.NaN()
		}
		s.Add(&r)
	}
	cloud := (&data{thrift: thrift{longest: longestLabel}}).cloud(s.Rows().cloud)
	for _, c := range []struct {
		room, bits, length int
		all                bool
	}{{1e6, mostBits, 32, true}, {40_000, fewestBits, 12, true}, {15_000, fewestBits, 12, false}} {
		r := packRest(cloud, c.room)
		if all := r.Count+cloud.Drawn == n-1; all != c.all || r.size() > c.room || r.Count < 1000 || r.Columns[0].Bits < c.bits {
			t.Fatalf("%d rows of %d bits take %d of %d bytes", r.Count, r.Columns[0].Bits, r.size(), c.room)
		}
		number := 0
		for i, name := range r.names() {
			number += int(r.Columns[r.Counter].at(i))
			group := cloud.Fields[0].Groups[int(r.Groups[0].at(i))].Name
			if len([]rune(name)) != c.length || name[:7] != names[number][:7] || group != fmt.Sprint("g", 2-number%3) ||
				math.Abs(r.Columns[1].at(i)-math.Sin(float64(number))) > r.Columns[1].Step {
				t.Fatalf("in %d bytes, row %d is %s of %s, at %v", c.room, number, name, group, r.Columns[1].at(i))
			}
		}
	}
}

func TestListedVariablesBelongToTheirOwnCloud(t *testing.T) {
	var page Report
	v := numberedVariables("v%d", mostDots+500, noise())
	v.Axes.Names = v.Axes.Names[:2]
	page.Add("", sampleOf(9, func(int, *Row) {}).Scores(""), v.Circle())
	d := page.data(thrift{longest: longestLabel})
	rests := d.packRests(1e6)
	if len(rests) != 1 || d.Clouds[rests[0].Cloud].Noun != "variable" {
		t.Fatalf("there are %d lists, or it is of the rows", len(rests))
	}
	all := slices.Concat(d.Clouds[rests[0].Cloud].Labels, rests[0].names())
	if slices.Sort(all); len(slices.Compact(all)) != v.count() {
		t.Errorf("the page has %d of %d variables", len(all), v.count())
	}
}
