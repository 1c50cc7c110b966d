// Package summary puts results into words for a terminal, and into JSON.
package summary

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/eckart-go/eckart/matrix"
)

// Result is what a command has to say: its fields are a JSON object, and print
// writes the summary for a person.
type Result interface{ print(p *page) }

// Text returns the summary for a person.
func Text(r Result) string {
	var p page
	r.print(&p)
	return p.String()
}

// JSON returns one line with the result and the remarks that changed it.
func JSON(r Result, remarks []matrix.Remark) (string, error) {
	all := said{Warnings: []string{}, Remarks: []remark{}}
	for _, r := range remarks {
		if r.Level == matrix.Warning {
			all.Warnings = append(all.Warnings, r.String())
		}
		if r.Level != matrix.Note {
			all.Remarks = append(all.Remarks, remark{r.Code, r.String()})
		}
	}
	text, err := json.Marshal(joined{r, all})
	var safe strings.Builder
	for _, r := range string(text) {
		if unsafeRune(r) { // only inside strings
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String() + "\n", err
}

type said struct {
	silent
	Warnings []string `json:"warnings"`
	Remarks  []remark `json:"remarks"`
}

type remark struct {
	Code string `json:"code"`
	Text string `json:"text"`
}

// silent is embedded by a result that is for JSON alone.
type silent struct{}

func (silent) print(*page) {}

// Lines is a result that is for a person alone.
type Lines []string

func (l Lines) print(p *page) {
	for _, line := range l {
		p.linef("%s", line)
	}
}

// joined is several results: one after another, and as one JSON object.
type joined []Result

func (parts joined) print(p *page) {
	for _, part := range parts {
		part.print(p)
	}
}

func (parts joined) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, part := range parts {
		object, err := json.Marshal(part)
		if err != nil {
			return nil, err
		}
		if object[0] == '{' && len(object) > len("{}") {
			members = append(members, object[1:len(object)-1])
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// fitJSON starts the JSON object of every fit; embed it.
type fitJSON struct {
	Rows           int           `json:"rows"`
	Columns        int           `json:"columns"`
	K              int           `json:"k"`
	Solver         matrix.Solver `json:"solver"`
	ErrorEstimates []float64     `json:"error_estimates"`
	Variables      []string      `json:"variables"` // null if they have no names
}

// listed returns the names of the variables that JSON gives.
func listed(names []string) []string { return names[:min(len(names), 1000)] }

// finiteOrNull is a number for JSON, which has no NaN and no infinity.
func finiteOrNull(v float64) *float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return &v
}

// Version describes the build.
type Version struct {
	Version  string `json:"version"`
	Kernel   string `json:"kernel"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func (r Version) print(p *page) {
	p.linef("eckart %s", r.Version)
	p.linef("kernel: %s", r.Kernel)
	p.linef("built with %s for %s", r.Go, r.Platform)
}
