package concept

import (
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/matrix"
)

// forDocuments returns the options with the weights that a search of documents
// needs, if the rows are documents and the options leave that open.
func (o Options) forDocuments(schema matrix.Schema) (_ Options, remarks []matrix.Remark) {
	o.Preprocess, remarks = steps.ForDocuments(o.Preprocess, schema, o.RawCounts || o.Implicit || o.PredictRatings)
	return o, remarks
}

// QueryWords is [Model.Query] for a text, whose words name columns and count as often
// as they come. format.Words cuts a text as the documents of a folder were cut.
// Words that the model does not have are skipped with a remark, unless all are such.
func (m *Model) QueryWords(words []string) (*Profile, error) {
	if len(words) == 0 {
		return nil, &matrix.ShapeError{Problem: "the text has no words"}
	}
	counts := map[int]float64{}
	var unknown []string
	for _, word := range words {
		j, err := m.columns.Named(word)
		switch {
		case err != nil:
			return nil, &matrix.ShapeError{Problem: err.Error()}
		case j >= 0:
			counts[j]++
		case !slices.Contains(unknown, word):
			unknown = append(unknown, word)
		}
	}
	if len(counts) == 0 {
		problem := "the model has none of the words " + columns.List(unknown)
		if advice := columns.Suggest(unknown[len(unknown)-1], m.columns.Names); strings.HasPrefix(advice, "did you mean") {
			problem += "; " + advice
		}
		return nil, &matrix.ShapeError{Problem: problem}
	}
	p, err := m.Query(counts)
	if err == nil && unknown != nil {
		p.remarks = append(p.remarks, matrix.Decision.Remark("words-unknown", "skipped the words that the model does not have, as they were too common or in no document: %s", columns.List(unknown)))
	}
	return p, err
}
