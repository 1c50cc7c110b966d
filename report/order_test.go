package report

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/pca"
)

func TestOnlyRowsInOrderAreDrawnInOrder(t *testing.T) {
	for _, c := range []struct {
		name    string
		input   format.Options
		ordered bool
	}{
		{"../examples/wine.csv", format.Options{}, false},       // sorted by cultivar
		{"../examples/pump-normal.csv", format.Options{}, true}, // by its times alone
		{"tables/penguins/penguins.csv", format.Options{}, false},
		{"tables/tennessee_eastman/d00.dat", format.Options{Transpose: true}, true}, // it has no labels
	} {
		t.Run(c.name, func(t *testing.T) {
			if !strings.HasPrefix(c.name, "..") {
				c.name = testkit.Data(t, c.name)
			}
			data := testkit.Must(format.Read(t.Context(), c.input, c.name))
			m := testkit.Must(pca.Fit(t.Context(), data, pca.Options{K: 2, Scale: true, Missing: pca.MissingDrop, NoHeldOut: true}))
			r := testkit.Must(New(t.Context(), m, data.Stream(), Options{}))
			var names []string
			for _, card := range r.page.Figures() {
				names = append(names, card.Name)
			}
			if slices.Contains(names, "t2") != c.ordered || slices.Contains(names, "q") != c.ordered || !slices.Contains(names, "causes") {
				t.Fatalf("the figures are %q", names)
			}
			if !c.ordered { // every outlier has a line of its own
				caption := r.page.Figures()[slices.Index(names, "outliers")].Caption
				if listed := len(viewOf(t, r.page, "Outliers").Table.Rows); !strings.HasPrefix(caption, "Rows over a limit: "+strconv.Itoa(listed)+" of") {
					t.Errorf("%d are listed. %s", listed, caption)
				}
			}
		})
	}
}
