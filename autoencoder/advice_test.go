package autoencoder

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestTheAdvisedLearningRateConverges(t *testing.T) {
	x := curve(100, 5)
	for _, opts := range []Options{{LearningRate: 50}, {Hidden: []int{8}, LearningRate: 1000, Epochs: 3}} {
		_, err := Fit(t.Context(), x, opts)
		_, text, _ := strings.Cut(fmt.Sprint(err), "; try ")
		testkit.Must(fmt.Sscan(text, &opts.LearningRate))
		if _, err := Fit(t.Context(), x, opts); err != nil {
			t.Error(err)
		}
	}
}

// cells is a stream that says that its columns are genes.
type cells struct{ matrix.Stream }

func (c cells) Schema() matrix.Schema {
	schema := c.Stream.Schema()
	schema.Counts = true
	return schema
}

func TestCellsGetNoAdviceThatOnlyAPCACanFollow(t *testing.T) {
	counts := matrix.NewDense[float64](30, 4, nil)
	for at := range counts.Data {
		counts.Data[at] = float64(at * at % 7)
	}
	m := testkit.Must(FitStream(t.Context(), cells{matrix.TableOf(counts).Stream()}, Options{Epochs: 2}))
	if remarks := fmt.Sprint(m.Remarks()); strings.Contains(remarks, "Recipe") {
		t.Error(remarks)
	}
}
