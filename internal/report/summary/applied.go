package summary

import (
	"fmt"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Coding is the result of encoding or decoding rows.
func Coding(verb string, rows, cols, k int, output string) Result {
	r := joined{struct {
		silent
		Rows    int `json:"rows"`
		Columns int `json:"columns"`
		K       int `json:"k"`
	}{silent{}, rows, cols, k}}
	if output == "-" {
		return r
	}
	return append(r, Lines{fmt.Sprintf("%s %s (%s, %s) to %s", verb, run.Counted(rows, "row"), run.Counted(cols, "variable"), run.Counted(k, "component"), output)})
}

// SparkCoding is the result of encoding rows on a cluster.
type SparkCoding struct {
	Columns int    `json:"columns"`
	K       int    `json:"k"`
	Output  string `json:"output"`
}

func (r SparkCoding) print(p *page) {
	p.linef("Encoded %s as %s, to %s", run.Counted(r.Columns, "variable"), run.Counted(r.K, "component"), r.Output)
}

// Exported is the result of writing a model as ONNX.
func Exported(c matrix.Contract, output string) Result {
	return joined{struct {
		silent
		Columns int          `json:"columns"`
		K       int          `json:"k"`
		Steps   []string     `json:"steps"`
		Codes   matrix.Codes `json:"codes,omitempty"`
	}{silent{}, c.Cols, len(c.Scores), append([]string{}, c.Steps...), c.Codes},
		Lines{"Exported the model (" + run.Counted(c.Cols, "column") + ", " + run.Counted(len(c.Scores), "score") + ") to " + output}}
}
