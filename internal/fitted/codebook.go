package fitted

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
)

// Tidy returns an answer without what its file's format adds to it: stray spaces, its
// Unicode form, the zero decimals of a whole number, and the case of a truth value.
func Tidy(text string) string {
	text = columns.Composed(strings.Join(strings.Fields(text), " "))
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return strings.ToLower(text)
	}
	if whole, decimals, ok := strings.Cut(text, "."); ok && decimals != "" && strings.Trim(decimals, "0") == "" {
		if _, err := strconv.ParseInt(whole, 10, 64); err == nil {
			return whole
		}
	}
	return text
}

// Loose returns a tidy answer without its capitals and a final full stop. Dots that trail off are kept.
func Loose(text string) string {
	text = columns.Fold(text)
	for _, stop := range []string{".", "。"} {
		if rest, cut := strings.CutSuffix(text, stop); cut && rest != "" && !strings.HasSuffix(rest, stop) {
			return strings.TrimSpace(rest)
		}
	}
	return text
}

// NoAnswer reports whether a tidy cell stands for no value. Among words, None is an answer.
func NoAnswer(text string, na []string) bool {
	return text == "" || text != "None" && columns.MissingWords()[text] || slices.ContainsFunc(na, func(word string) bool { return Tidy(word) == text })
}

// The codes of a category that a model lacks, and of no answer where that is a category.
const unknown, blank = -math.MaxFloat64, math.MaxFloat64

// Codebook links the categories of a column to the numbers that stand for them in
// a matrix, as [matrix.Contract] defines those.
type Codebook struct {
	codes         []float64
	byCode        map[float64]int
	exact, folded map[string]int // folded has -1 for a spelling that could be either of two
	blank         int            // the category of no answer, or -1
}

// NewCodebook returns the codebook of some categories, or nil if there are none.
func NewCodebook(categories []string) *Codebook {
	if categories == nil {
		return nil
	}
	b := &Codebook{codes: make([]float64, len(categories)), byCode: map[float64]int{}, exact: map[string]int{}, folded: map[string]int{}, blank: -1}
	numbers := true
	for c, text := range categories {
		if text == "" {
			b.blank, b.codes[c] = c, blank
			continue
		}
		b.exact[text] = c
		if _, taken := b.folded[Loose(text)]; taken {
			b.folded[Loose(text)] = -1
		} else {
			b.folded[Loose(text)] = c
		}
		var err error
		b.codes[c], err = strconv.ParseFloat(text, 64)
		numbers = numbers && err == nil && b.codes[c]*0 == 0 && columns.NumberLabel(b.codes[c], 64) == text && text != "-0"
	}
	for c := range b.codes {
		if !numbers && c != b.blank {
			b.codes[c] = float64(c + 1)
		}
		b.byCode[b.codes[c]] = c
	}
	return b
}

// Category returns the category that a code stands for, or -1. NaN is no answer.
func (b *Codebook) Category(code float64) int {
	if c, known := b.byCode[code]; known {
		return c
	} else if math.IsNaN(code) {
		return b.blank
	}
	return -1
}

// gap returns the code of no answer.
func (b *Codebook) gap() float64 {
	if b != nil && b.blank >= 0 {
		return blank
	}
	return math.NaN()
}

func (b *Codebook) code(text string, na []string) float64 {
	c, known := b.exact[text]
	if !known {
		text = Tidy(text)
		c, known = b.exact[text]
	}
	if !known && NoAnswer(text, na) {
		return b.gap()
	} else if !known {
		c, known = b.folded[Loose(text)]
	}
	if !known || c < 0 {
		return unknown
	}
	return b.codes[c]
}
