package pca

import (
	"context"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/moments"
	"github.com/eckart-go/eckart/matrix"
)

const (
	summaryKind    = "summary"
	summaryVersion = 1
)

// elementNames is indexed by matrix.Element.
var elementNames = []string{"float64", "float32", "float16", "uint8", "int8"}

type summaryMeta struct {
	container.Header
	matrix.Contract
	Rows         int           `json:"rows"`
	Count        float64       `json:"total_weight"`
	Element      string        `json:"element"`
	Solver       matrix.Solver `json:"solver"`
	Merges       int           `json:"merges,omitempty"`
	Rounding     float64       `json:"rounding,omitempty"`
	Dropped      int           `json:"dropped_rows"`
	FirstMissing string        `json:"first_missing,omitempty"` // never written, as it names a file
}

// Save writes the summary as an .npz archive that [LoadSummary] opens.
func (s *Summary) Save(w io.Writer) error {
	meta := summaryMeta{
		Header:   container.Header{Kind: summaryKind, Version: summaryVersion},
		Contract: s.input, Element: elementNames[s.rows.Element],
		Solver: s.rows.Solver(), Dropped: s.rows.Dropped.Count,
	}
	meta.Rows, meta.Cols, meta.Count = s.rows.Size()
	var high, low []float64
	var square container.Array
	if f := s.rows.Factor; f != nil {
		meta.Merges, high, low, square = f.Merges, f.Origin, f.Offset, container.NewMatrix("factor", f.F)
	} else {
		m := s.rows.Moments
		meta.Rounding, high, low, square = m.Rounding, m.Mean, make([]float64, meta.Cols), container.NewMatrix("scatter", m.Scatter)
		copy(low, m.MeanLow)
	}
	return container.Write(w, meta, container.NewArray("origin", high), container.NewArray("offset", low), square)
}

// LoadSummary reads a summary that [Summary.Save] wrote.
func LoadSummary(r io.Reader) (*Summary, error) {
	f, err := container.Read(r, summaryKind, summaryVersion)
	if err != nil {
		return nil, err
	}
	meta := container.Decode[summaryMeta](f)
	n, element := meta.Cols, slices.Index(elementNames, meta.Element)
	if element < 0 || min(meta.Rows, meta.Merges, meta.Dropped) < 0 || min(meta.Count, meta.Rounding) < 0 {
		f.Damaged("its counts contradict each other")
	}
	if meta.Kept != nil {
		f.Damaged("a summary keeps every column")
	}
	list, err := fitted.Load(f, meta.Contract)
	if err != nil {
		return nil, err
	}
	run.Foresee(context.Background(), solve.SummaryMemory(n))
	s := &solve.Summary{Names: meta.Names, Element: matrix.Element(element), Dropped: solve.Dropped{Count: meta.Dropped, First: meta.FirstMissing}}
	high, low := container.Get[float64](f, "origin", n), container.Get[float64](f, "offset", n)
	if meta.Solver == matrix.SolverQR {
		s.Factor = &solve.Factor{Rows: meta.Rows, Count: meta.Count, Origin: high, Offset: low, Merges: meta.Merges, F: container.GetMatrix[float64](f, "factor", n, n)}
	} else {
		s.Moments = &moments.Moments{Rows: meta.Rows, Count: meta.Count, Mean: high, MeanLow: low, Rounding: meta.Rounding, Scatter: container.GetMatrix[float64](f, "scatter", n, n)}
	}
	if f.Err() != nil {
		return nil, f.Err()
	}
	return &Summary{rows: s, input: meta.Contract, steps: list}, nil
}
