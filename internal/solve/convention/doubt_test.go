package convention

import (
	"strings"
	"testing"
)

func TestOnlyAValueBelowItsErrorIsDoubted(t *testing.T) {
	errors := []float64{1e-9, 1e-9, 1e-9}
	if remarks := Doubt([]float64{1, -1e-8}, errors); remarks != nil {
		t.Errorf("got %v", remarks)
	}
	if remarks := Doubt([]float64{1, 3e-10, 1e-10}, errors); len(remarks) != 1 || !strings.HasPrefix(remarks[0].Text, "value 2 is 3e-10") {
		t.Errorf("got %v", remarks)
	}
}
