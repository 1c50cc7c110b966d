package matrix

import "cmp"

// Contract says which rows a model takes, and what it gives for them. A model
// saves it, and every way of applying the model checks rows against it.
type Contract struct {
	Cols       int      `json:"columns"`
	Names      []string `json:"names"`        // of those columns, or nil
	LabelNames []string `json:"label_names"`  // columns that stay labels, though they may hold numbers
	ID         int      `json:"id,omitempty"` // which of the labels names the rows
	Steps      []string `json:"steps"`        // the preprocessing, in order
	NA         []string `json:"na,omitempty"` // further spellings of a missing value, such as 99
	// Field is the name of the column of lists that held the rows, if one did.
	Field string `json:"field,omitempty"`
	// Kept, unless it is nil, lists the rising columns that the steps keep as variables.
	Kept []int `json:"kept,omitempty"`
	// Counts says that the columns are genes. New rows may lack some, and their
	// totals are over all that they have.
	Counts bool `json:"counts,omitempty"`
	// Genes is that of the schema of the fit.
	Genes *Genes `json:"genes,omitempty"`
	// Values is what the fit was told that its numbers are, if it was.
	Values Values `json:"values,omitempty"`
	Coding
	Sources []string `json:"-"` // the files of the fit, which are not saved

	Variants []Variant `json:"variants,omitempty"` // one for each column of genotypes, or nil

	// Categories, unless it is nil, has those of each column, or nil for a column of
	// amounts. The empty category is that of no answer. In a bare matrix a category
	// is its own number if all those of its column are numbers, and otherwise its
	// position from 1. A table may have it as text, among its labels.
	Categories [][]string `json:"categories,omitempty"`

	// The rest follows from the kind of model.
	Partial bool     `json:"-"` // rows may lack some variables, which count as missing
	Scores  []string `json:"-"` // a name for each score
	Loses   string   `json:"-"` // what decoding cannot restore, if anything
	Codes   Codes    `json:"-"` // what the scores are quantized to, if anything
	Entries Entries  `json:"-"` // what the values of a list of triplets must be, if that matters
}

// Entries says what the values in a list of triplets are. The empty one allows any.
type Entries string

// The kinds of entries.
const (
	EventCounts Entries = "counts"  // by default, those of a repeated pair add up
	Ratings     Entries = "ratings" // so a list without values will not do
)

// Variables returns how many of the columns are analysed, and their names or nil.
// Components and decoded rows have those. Each category counts as one, named
// column=category.
func (c Contract) Variables() (count int, names []string) {
	if c.Categories != nil {
		for j, categories := range c.Categories {
			if categories == nil {
				names = append(names, c.Names[j])
			}
			for _, category := range categories {
				names = append(names, c.Names[j]+"="+cmp.Or(category, "(missing)"))
			}
		}
		return len(names), names
	}
	if c.Kept == nil {
		return c.Cols, c.Names
	}
	for v := 0; v < len(c.Kept) && c.Names != nil; v++ {
		names = append(names, c.Names[c.Kept[v]])
	}
	return len(c.Kept), names
}

// Column returns which of the columns a variable is.
func (c Contract) Column(variable int) int {
	if c.Kept == nil {
		return variable
	}
	return c.Kept[variable]
}

// Genes tells apart the genes of a file of cells that share a symbol. Their
// columns are named by the symbol and -1, -2 and so on, in the file's order.
type Genes struct {
	IDs      map[string]string `json:"ids,omitempty"`      // by the name of the column, where the file has them
	Repeated map[string]int    `json:"repeated,omitempty"` // how many genes have each symbol that is repeated
}

// Coding is what a file's numbers mean beyond their names, and so what two
// files must share for their rows to be comparable.
type Coding struct {
	IndexBase IndexBase   `json:"index_base,omitempty"`
	Pixels    PixelLayout `json:"pixels,omitzero"`     // zero unless each row is a picture
	Tokenizer Tokenizer   `json:"tokenizer,omitempty"` // empty unless each row is a document
}

// Tokenizer names the way in which documents were cut into the words that are their columns.
type Tokenizer string

// UnicodeWords cuts at the word boundaries of Unicode (UAX #29), and keeps the pieces
// of up to 100 bytes that have a letter or a digit. It folds their case and their form (NFKC), and
// drops invisible characters, underscores at either end and a final 's.
const UnicodeWords Tokenizer = "unicode-words"

// IndexBase is the number of the first column, in a format that leaves it open.
type IndexBase string

// The bases. Other formats have the empty one.
const (
	FromZero IndexBase = "zero"
	FromOne  IndexBase = "one"
)

// PixelLayout describes the samples of a picture.
type PixelLayout struct {
	Width    int `json:"width"`
	Height   int `json:"height"`
	Channels int `json:"channels"` // 1 for grey, 3 for red, green and blue
	Bits     int `json:"bits"`     // 8 or 16
}

// Peak returns the value of a white sample.
func (l PixelLayout) Peak() float64 { return float64(int(1)<<l.Bits - 1) }

// TransformOptions configure the encoding and decoding of many rows, by a model
// of any kind.
type TransformOptions struct {
	// Missing is for encoding. A PCA takes every policy, and the other kinds
	// MissingError and MissingDrop. To a model of concepts, which takes none, a
	// missing value is unrated.
	Missing Missing
	// Values, unless it is empty, skips the stop at a stream that seems to hold
	// logarithms where the model takes counts, or the reverse.
	Values  Values
	Threads int // 0 for every processor; the result does not depend on it
}

// Missing says what becomes of a row that has a missing value, a NaN.
type Missing string

// The policies on missing values. Under MissingMean and MissingFit, a row with
// no values at all is treated as under MissingDrop.
const (
	// MissingError fails with a [*CellError]. It is the default.
	MissingError Missing = "error"
	// MissingDrop leaves the row out of a fit, and gives it NaN scores.
	MissingDrop Missing = "drop"
	// MissingDropFew is MissingDrop, but a fit fails if it would lose more
	// than half of the rows.
	MissingDropFew Missing = "drop-few"
	// MissingMean puts in the column's mean.
	MissingMean Missing = "mean"
	// MissingFit predicts the value from the others in its row: in a fit by
	// regularized iterative PCA, and for a new row as its expectation under
	// the model.
	MissingFit Missing = "fit"
	// MissingZero takes an empty cell for a count of zero. Only a fit of a CA, a classical
	// scaling or a kernel PCA takes it, and its model then does the same to new rows.
	MissingZero Missing = "zero"
)

// Fills reports whether the policy puts values into the gaps.
func (m Missing) Fills() bool { return m == MissingMean || m == MissingFit }

// Fails reports whether the policy makes a gap an error.
func (m Missing) Fails() bool { return m == "" || m == MissingError }
