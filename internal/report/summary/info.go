package summary

import (
	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/categorical"
	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/kpca"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/mds"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/nmf"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/picture"
	"github.com/eckart-go/eckart/svd"
)

// Info describes a model file, and the remarks that it holds.
func Info(saved model.Saved, remarks []matrix.Remark) Result {
	r := joined{header(saved)}
	switch m := saved.Content.(type) {
	case *pca.Model:
		o := m.Options()
		r = append(r, PCA(m), struct {
			silent
			Center     bool `json:"center"`
			Scale      bool `json:"scale"`
			Whiten     bool `json:"whiten"`
			UnitOutput bool `json:"unit_output"`
			DDOF       int  `json:"ddof"`
		}{silent{}, !o.NoCenter, o.Scale, o.Whiten, o.UnitOutput, map[bool]int{false: 1}[o.Population]})
	case *pca.Summary:
		r = append(r, summarized(m))
	case *kpca.Model:
		r = append(r, KernelPCA(m))
	case *mds.Model:
		r = append(r, MDS(m))
	case *svd.Model:
		r = append(r, svdInfo{newSpectrumResult(m, m.Names()), m})
	case *concept.Model:
		r = append(r, Concepts(m, nil))
	case *autoencoder.Model:
		r = append(r, Autoencoder(m), autoencoderInfo{m.Options().Scale, m.Interrupted()})
	case *nmf.Model:
		r = append(r, NMF(m))
	case *categorical.Model:
		r = append(r, Categorical(m))
	case *picture.Compressed:
		r = append(r, Image(m, 0))
	}
	if m, ok := saved.Content.(interface{ Contract() matrix.Contract }); ok {
		c := contractOf(m.Contract())
		_, c.labelsListed = m.(*pca.Model)
		r = append(r, c)
	}
	for _, remark := range remarks {
		r = append(r, Lines{map[bool]string{true: "The fit warned: ", false: "The fit noted: "}[remark.Level == matrix.Warning] + remark.String()})
	}
	return r
}

type header model.Saved

func (h header) print(p *page) { p.linef("Kind: %s, format version %d", h.Kind, h.Version) }

// contract is the part of a model's contract that its result does not give.
type contract struct {
	Names      []string `json:"names"`
	LabelNames []string `json:"label_names"`
	Steps      []string `json:"steps"`
	matrix.Coding

	labelsListed bool // by the result
}

func contractOf(c matrix.Contract) contract {
	return contract{c.Names, c.LabelNames, append([]string{}, c.Steps...), c.Coding, false}
}

func (c contract) print(p *page) {
	if len(c.Steps) > 0 {
		p.linef("Preprocessing: %v", c.Steps)
	}
	if len(c.LabelNames) > 0 && !c.labelsListed {
		p.linef("Labels: %s", columns.List(c.LabelNames))
	}
}

type rowsResult struct {
	Rows    int           `json:"rows"`
	Columns int           `json:"columns"`
	Solver  matrix.Solver `json:"solver"`
}

func summarized(s *pca.Summary) Result {
	n, cols := s.Dims()
	return rowsResult{n, cols, s.Options().Solver}
}

// Summarized is the result of summarizing rows.
func Summarized(s *pca.Summary) Result { return joined{summarized(s), contractOf(s.Contract())} }

func (r rowsResult) print(p *page) {
	p.linef("Summary of %s and %s, for the %s solver", run.Counted(r.Rows, "row"), run.Counted(r.Columns, "variable"), r.Solver)
}
