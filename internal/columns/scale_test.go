package columns

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/matrix"
)

func spaced(layout string, first, step float64, count int) (names []string) {
	for j := range count {
		names = append(names, fmt.Sprintf(layout, first+step*float64(j)))
	}
	return names
}

func TestPropertiesBesideAScale(t *testing.T) {
	nir := spaced("NIR.%g nm", 900, 2, 60)
	var sortedIDs []string
	for j, id := 0, 1000; j < 300; j, id = j+1, id+1+j*j%17 {
		sortedIDs = append(sortedIDs, fmt.Sprint(id))
	}
	for name, c := range map[string]struct {
		before string
		family []string
		after  string
		labels string
	}{
		"near infrared":     {"octane", nir, "", "1"},
		"on both sides":     {"id pH NO3", nir, "fat", "1-3,64"},
		"falling, rounded":  {"", spaced("%.0f", 4000, -1.93, 90), "Brix", "91"},
		"through R":         {"clay", spaced("X%g", 350, 1, 200), "", "1"},
		"through zero":      {"dose", spaced("%.2f", 1, -.04, 50), "", "1"},
		"a band cut out":    {"N", slices.Concat(spaced("%g", 400, 10, 40), spaced("%g", 1000, 10, 40)), "", "1"},
		"alone":             {"", nir, "", ""},
		"too short":         {"octane", nir[:49], "", ""},
		"too many others":   {"a b c d e f g", nir, "", ""},
		"counted":           {"age", spaced("V%g", 1, 1, 400), "", ""},
		"pandas' own names": {"age", spaced("%g", 0, 1, 400), "", ""},
		"sensors":           {"flow", spaced("TI%g", 101, 1, 99), "", ""},
		"years":             {"area", spaced("%g", 1960, 1, 61), "", ""},
		"identifiers":       {"age", sortedIDs, "", ""},
		"an open class":     {"", spaced("%g", 0, 5, 60), "300+", ""},
		"a repeated name":   {"", nir, "NIR.1018.1", ""},
		"two spectra":       {"octane", slices.Concat(nir, nir), "", ""},
	} {
		if got := setAside(options.Read{}, slices.Concat(strings.Fields(c.before), c.family, strings.Fields(c.after))...); got != c.labels {
			t.Errorf("%s: the labels are %q, want %q", name, got, c.labels)
		}
	}
	names := append([]string{"octane"}, nir...)
	for _, o := range []options.Read{{Transpose: true}, {Categorical: true}, {Columns: []string{"1-"}}, {Expect: matrix.Contract{Cols: len(names), Names: names}}} {
		if got := setAside(o, names...); got != "" {
			t.Errorf("%+v: the labels are %q", o, got)
		}
	}
}

func TestASpectrumIsNotToldToScale(t *testing.T) {
	const cols = 60
	variance := slices.Repeat([]float64{1}, cols)
	variance[0] = 1e4
	for want, names := range map[string][]string{
		"[]":                     spaced("%g", 900, 2, cols),
		"use Options.ID fat; or": append([]string{"fat"}, spaced("x%g", 1, 1, cols-1)...),
		"little else; if the":    slices.Concat(spaced("x%g", 1, 1, cols-1), []string{"fat"}),
	} {
		for j := cols / 2; j < cols; j++ {
			variance[j] = .01
		}
		if got := fmt.Sprint(Dominant(names, make([]float64, cols), variance)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
