package steps

import "github.com/eckart-go/eckart/matrix"

// ForDocuments returns the weights that a fit by least squares needs if the rows are
// documents, of which the longest would else decide all. It returns p if they are
// not, if p has any step, or if the counts are wanted raw.
func ForDocuments(p matrix.Preprocess, schema matrix.Schema, raw bool) (matrix.Preprocess, []matrix.Remark) {
	if schema.Tokenizer == "" || raw || p != (matrix.Preprocess{}) {
		return p, nil
	}
	return matrix.Preprocess{Log1p: true, TFIDF: true, Normalize: matrix.NormL2}, []matrix.Remark{matrix.Decision.Remark("words-weighted",
		"the counts of words are logged, weighted by TF-IDF, and brought to length 1 in each document").See("RawCounts")}
}
