package summary

import (
	"fmt"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/kpca"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/mds"
)

// Scaling is a kernel PCA or a classical scaling.
type Scaling interface {
	Dims() (rows, cols int)
	Eigenvalues() []float64
	ErrorEstimates() []float64
	Total() float64
	Solver() matrix.Solver
	Contract() matrix.Contract
}

// Shares returns each eigenvalue's share of the total.
func Shares(m Scaling) []float64 {
	shares := m.Eigenvalues()
	for i := range shares {
		shares[i] /= m.Total()
	}
	return shares
}

type scalingResult struct {
	fitJSON
	Eigenvalues []float64 `json:"eigenvalues"`
	Shares      []float64 `json:"shares"`
	Total       float64   `json:"total"`
	Scale       bool      `json:"scale"`
	Landmarks   int       `json:"landmarks"` // 0 if the fit is exact

	axes []string
}

func newScalingResult(m Scaling, scale bool, landmarks int) scalingResult {
	n, cols := m.Dims()
	c := m.Contract()
	return scalingResult{fitJSON{n, cols, len(c.Scores), m.Solver(), m.ErrorEstimates(), listed(c.Names)}, m.Eigenvalues(), Shares(m), m.Total(), scale, landmarks, c.Scores}
}

// printAxes prints the eigenvalues, and then some lines about them.
func (r scalingResult) printAxes(p *page, lines ...string) {
	header, cumulative := []string{"", "eigenvalue", "share", "cumulative"}, runningSum(r.Shares)
	if r.Landmarks > 0 {
		header = append(header, "error")
	}
	p.blank()
	p.table("lr", append([][]string{header}, abridge(r.K, func(i int) []string {
		return []string{r.axes[i], Number(r.Eigenvalues[i]), percent(r.Shares[i]), percent(cumulative[i]), percent(r.ErrorEstimates[i] / r.Eigenvalues[i])}[:len(header)]
	})...))
	p.blank()
	Lines(lines).print(p)
	if r.Landmarks > 0 {
		p.linef("Approximated from %s; the errors are residuals, measured on a sample of the exact matrix", run.Counted(r.Landmarks, "landmark"))
	} else {
		p.linef("%s", accuracyLine(r.Solver, r.ErrorEstimates, "eigenvalues"))
	}
}

func (r scalingResult) variables() string {
	return run.Counted(r.Columns, map[bool]string{true: "scaled "}[r.Scale]+"variable")
}

type kpcaResult struct {
	scalingResult
	Kernel kpca.Kernel `json:"kernel"`
	Gamma  float64     `json:"gamma,omitempty"`
	Degree int         `json:"degree,omitempty"`
	Coef0  *float64    `json:"coef0,omitempty"`

	words string
}

// KernelPCA is the result of a kernel PCA.
func KernelPCA(m *kpca.Model) Result {
	o := m.Options()
	return kpcaResult{newScalingResult(m, o.Scale, o.Landmarks), o.Kernel, o.Gamma, o.Degree, o.Coef0, KernelWords(o)}
}

// KernelWords names a kernel and its parameters.
func KernelWords(o kpca.Options) string {
	words := string(o.Kernel) + " kernel"
	if o.Gamma != 0 {
		words += ", gamma " + Number(o.Gamma)
	}
	if o.Degree != 0 {
		words += fmt.Sprint(", degree ", o.Degree)
	}
	if o.Coef0 != nil {
		words += ", coef0 " + Number(*o.Coef0)
	}
	return words
}

func (r kpcaResult) print(p *page) {
	p.linef("Kernel PCA of %s and %s: %s", run.Counted(r.Rows, "row"), r.variables(), r.words)
	r.printAxes(p, "Shares are of "+Number(r.Total)+", the sum of all the eigenvalues of the centred kernel matrix")
}

type mdsResult struct {
	scalingResult
	Trace    float64      `json:"trace"`
	Distance mds.Distance `json:"distance"`
	// These are null if they are not known.
	NegativeCount *int     `json:"negative_eigenvalues"`
	NegativeSum   *float64 `json:"negative_sum"`
	Least         *float64 `json:"least_eigenvalue"`

	lines []string
}

// MDS is the result of a classical scaling.
func MDS(m *mds.Model) Result {
	o, negative := m.Options(), m.Negative()
	r := mdsResult{scalingResult: newScalingResult(m, o.Scale, o.Landmarks), Distance: o.Distance, Trace: m.Trace(), lines: NegativeLines(m)}
	if o.Landmarks == 0 {
		r.Least = &negative.Least
	}
	if o.Landmarks == 0 && negative.Counted {
		r.NegativeCount, r.NegativeSum = &negative.Count, &negative.Sum
	}
	return r
}

// NegativeLines tells of the negative eigenvalues, and of the total that shares are of.
func NegativeLines(m *mds.Model) []string {
	n, landmarks := m.Negative(), m.Options().Landmarks
	title, shares := "Negative eigenvalues: ", "Shares are of "+Number(m.Total())
	if landmarks > 0 {
		title = "Negative eigenvalues, among the landmarks alone: "
	}
	switch {
	case n.Least == 0:
		shares += ", the sum of all the eigenvalues"
	case n.Counted && landmarks == 0:
		shares += ", the sum of the positive eigenvalues; with the negative ones the sum is " + Number(m.Trace())
	default:
		shares += "; that is a lower bound on the sum of the positive eigenvalues, so the shares are upper bounds"
	}
	switch {
	case n.Least == 0 && n.Counted:
		return []string{title + "none", shares}
	case n.Least == 0:
		return []string{fmt.Sprintf("%snone found, to within about %.1e", title, n.Error), shares}
	case !n.Counted:
		return []string{title + "the least is " + uncertain(n.Least, n.Error, m.Total()) + "; they were not counted", shares}
	}
	return []string{fmt.Sprintf("%s%d, of which the least is %s", title, n.Count, Number(n.Least)), shares}
}

func (r mdsResult) print(p *page) {
	if r.Distance == mds.Given {
		p.linef("Classical scaling of %s, from their given distances", run.Counted(r.Rows, "object"))
	} else {
		p.linef("Classical scaling of %s, from their %s distances over %s", run.Counted(r.Rows, "row"), r.Distance, r.variables())
	}
	r.printAxes(p, r.lines...)
}
