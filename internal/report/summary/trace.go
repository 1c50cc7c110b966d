package summary

import (
	"fmt"
	"math"
	"strings"

	"github.com/eckart-go/eckart/eigen"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// tracer prints power iteration as it would be worked by hand.
type tracer struct {
	show func(text string)
	// deflated is the matrix less the pairs found so far, if it is small enough to show.
	deflated *matrix.Dense[float64]
	found    int
	noise    float64 // the rounding errors that deflation has left
}

// Trace returns a function that puts each step of power iteration on m into
// words, and passes them to show.
func Trace(m matrix.Matrix, show func(text string)) func(eigen.Step) {
	t := &tracer{show: show}
	if max(m.Dims()) <= shownVectors {
		t.deflated = dataset.Widen(1, m)
	}
	return t.step
}

func (t *tracer) step(s eigen.Step) {
	var p page
	s.Value = withoutNoise(s.Value, t.noise)
	switch {
	case s.Number == 0:
		if s.Run > 1 {
			p.blank()
		}
		p.linef("%s", strings.TrimSuffix(fmt.Sprintf("Run %d: %s", s.Run, s.Remark), ": "))
		p.linef("%5s  %13s  %8s  %s", "step", "x'Ax", "residual", "x")
	case s.Remark != "":
		p.linef("       (%s)", s.Remark)
	}
	entries := make([]string, min(len(s.Vector), shownVectors))
	for i := range entries {
		entries[i] = unitEntry(s.Vector[i])
	}
	if len(entries) < len(s.Vector) {
		entries = append(entries, "...")
	}
	p.linef("%5d  %13s  %8.1e  (%s)", s.Number, Number(s.Value), s.Residual, strings.Join(entries, ", "))
	if s.Deflated {
		t.deflate(&p, s)
	}
	t.show(p.String())
}

func (t *tracer) deflate(p *page, s eigen.Step) {
	p.linef("Converged to %s.", Number(s.Value))
	t.noise = max(t.noise, rounding*math.Abs(s.Value))
	if t.found++; t.deflated == nil || t.found == len(s.Vector) {
		return
	}
	p.linef("Deflated, A - value x x' is")
	var cells [][]string
	for i, x := range s.Vector {
		row, line := t.deflated.Row(i), []string{""}
		for j, y := range s.Vector {
			row[j] -= s.Value * x * y
			line = append(line, fmt.Sprintf("%.4g", withoutNoise(row[j], 1e-6*math.Abs(s.Value))))
		}
		cells = append(cells, line)
	}
	p.table("r", cells)
}

// unitEntry writes an entry of a unit vector.
func unitEntry(x float64) string { return fmt.Sprintf("%.4f", withoutNoise(x, 5e-5)) }

func withoutNoise(x, noise float64) float64 {
	if math.Abs(x) < noise {
		return 0
	}
	return x
}
