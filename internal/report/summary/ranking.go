package summary

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/run"
)

// Ranking is the answer of recommend and of similar.
type Ranking struct {
	ConceptVector []float64      `json:"concept_vector"`
	MappedBack    []float64      `json:"mapped_back,omitempty"` // for a query that was given as a whole row
	Bias          *float64       `json:"bias,omitempty"`
	Items         []concept.Item `json:"items"`
	Noun, Measure string         `json:"-"`
}

func (r Ranking) print(p *page) {
	scores, size := make([]float64, len(r.Items)), 0.0
	for at, item := range r.Items {
		scores[at] = item.Score
	}
	for _, v := range r.ConceptVector {
		size = max(size, math.Abs(v))
	}
	p.linef("In concept space: %s", firstValues(r.ConceptVector, 6))
	if r.MappedBack != nil {
		p.linef("Mapped back: %s", firstValues(r.MappedBack, 20))
	}
	if len(r.Items) == 0 {
		return
	}
	if r.Measure == "cosine" {
		size = 1
	}
	table := [][]string{{"", r.Measure, r.Noun}}
	if slices.ContainsFunc(r.Items, func(s concept.Item) bool { return s.Title != "" }) {
		table[0] = append(table[0], "title")
	}
	for at, score := range evenDigits(scores, size) {
		table = append(table, []string{strconv.Itoa(at + 1), score, r.Items[at].Name, r.Items[at].Title})
	}
	p.blank()
	p.table("rrl", table)
}

// Lists is the result of writing the recommendations for many rows.
func Lists(lists *concept.Lists, output string) Result {
	rows, items := lists.Counts()
	r := joined{struct {
		silent
		Rows  int `json:"rows"`
		Items int `json:"items"`
	}{silent{}, rows, items}}
	if output == "-" {
		return r
	}
	return append(r, Lines{fmt.Sprintf("Wrote %s for %s to %s", run.Counted(items, "recommendation"), run.Counted(rows, "row"), output)})
}

// firstValues lists the first values of a vector, with a bare 0 for what is mere rounding.
func firstValues(values []float64, most int) string {
	texts, size := evenDigits(values, 0), max(slices.Max(values), -slices.Min(values))
	for i, v := range values {
		if math.Abs(v) <= 1e-9*size {
			texts[i] = "0"
		}
	}
	if len(texts) > most {
		texts = append(texts[:most], "...")
	}
	return strings.Join(texts, ", ")
}

// evenDigits writes values with the decimals that give the largest five digits.
// What is mere rounding beside that, or beside reference, shows as 0.
func evenDigits(values []float64, reference float64) []string {
	largest := 0.0
	for _, v := range values {
		largest = max(largest, math.Abs(v))
	}
	if largest <= 1e-9*reference {
		largest = 1
	}
	texts, exponent := make([]string, len(values)), int(math.Floor(math.Log10(largest*(1+1e-6))))
	for i, v := range values {
		if math.Abs(v) < 0.5*math.Pow10(exponent-4) {
			v = 0
		}
		if texts[i] = fmt.Sprintf("%.5g", v); exponent >= -4 && exponent <= 4 {
			texts[i] = strconv.FormatFloat(v, 'f', 4-exponent, 64)
		}
	}
	return texts
}
