package autoencoder

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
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
