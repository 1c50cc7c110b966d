package columns

import (
	"fmt"
	"math"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Subject returns the start of a message about all the rows: their file and a
// colon, if they have just one.
func Subject(s matrix.Schema) string {
	if len(s.Sources) != 1 || s.Sources[0] == "-" {
		return ""
	}
	return s.Sources[0] + ": "
}

// featureID matches what the tools of genomics and microbiology call the first
// column of a table that has a row for each feature.
var featureID = run.Pattern(`(?i)^#? ?(ensembl[ _.]?)?(gene|otu|asv|taxon|taxa|feature|transcript|probe|clade)s?[ _.-]?(id|name|symbol)?$`)

// FeatureRows returns the evidence, if there is any, that a file has a row for each gene or taxon.
func FeatureRows(s matrix.Schema) string {
	if s.Counts || s.Transposed || len(s.Sources) == 0 || len(s.LabelNames) == 0 || !featureID().MatchString(s.LabelNames[s.ID]) {
		return ""
	}
	return fmt.Sprintf("its rows are named by %q", s.LabelNames[s.ID])
}

// AskSamples returns the stop of what takes each row as a sample, given the evidence that it is none.
func AskSamples(s matrix.Schema, evidence string) error {
	return &matrix.AmbiguityError{
		Saw:      Subject(s) + "each row is taken as a sample, but the table seems to have a row for each gene or taxon: " + evidence,
		Readings: []matrix.Reading{{If: "its columns are the samples", Use: "Options.Transpose"}, {If: "its rows are", Use: "Options.Matrix rows"}},
	}
}

// LikeDistances describes a table that [HoldsDistances].
const LikeDistances = "the table is laid out like a matrix of distances"

// HoldsDistances reports whether a table of so many rows, which begins with head, has
// the shape and the corner of a matrix of distances, or of one triangle of it.
func HoldsDistances(head matrix.Matrix, rows int) bool {
	const fewest, corner, agreement = 4, 64, 1e-6
	n, cols := head.Dims()
	// A triangle without its diagonal has an empty column, which a reader leaves out.
	if n = min(n, cols, corner); rows != cols && rows != cols+1 || n < fewest-1 || rows < fewest {
		return false
	}
	symmetric, lower, upper := rows == cols, true, rows == cols
	for i := range n {
		if d := head.At(i, i); d != 0 && !math.IsNaN(d) {
			return false
		}
		for j := range i {
			below, above := head.At(i, j), head.At(j, i)
			symmetric = symmetric && below > 0 && math.Abs(below-above) <= agreement*below
			lower, upper = lower && below > 0 && math.IsNaN(above), upper && above > 0 && math.IsNaN(below)
		}
	}
	return symmetric || lower || upper
}
