package summary

import (
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// stageJSON says how a PCA's scores are aligned and quantized; embed it.
type stageJSON struct {
	Drift        *float64          `json:"drift,omitempty"`
	Alignment    *pca.Alignment    `json:"alignment,omitempty"`
	Quantization *pca.Quantization `json:"quantization,omitempty"`
}

func stageOf(m *pca.Model) stageJSON {
	s := stageJSON{Alignment: m.Alignment(), Quantization: m.Quantization()}
	if s.Alignment != nil {
		s.Drift = &s.Alignment.Drift
	}
	return s
}

func (s stageJSON) printStage(p *page) {
	if s == (stageJSON{}) {
		return
	}
	a, q := s.Alignment, s.Quantization
	if a != nil {
		p.linef("Drift from the old scores: %s%.1f%% of their spread; it would be %.1f%% without aligning.", map[bool]string{true: "at most "}[a.Bound], 100*a.Drift, 100*a.Unaligned)
	}
	if q != nil {
		p.linef("Each score becomes %s%s.", map[matrix.Codes]string{matrix.CodesInt8: "an int8", matrix.CodesBit: "a bit"}[q.Codes],
			map[bool]string{true: ", after a rotation"}[q.Rotated])
	}
	if a != nil || q.Rotated {
		p.linef("The tables above describe the components, of which the scores are a rotation.")
	}
	p.blank()
}
