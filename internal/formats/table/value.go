package table

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/number"
)

var missingWords = columns.MissingWords()

// notation is what the options say about the cells of every column.
type notation struct {
	naWords   []string
	naValues  []float64 // Options.NA -200 also stands for -200.0
	thousands []string  // the marks that may group digits
}

var groupMarks = []string{",", ".", "'", "’", " ", "\u00a0", "\u202f", "\u2009"}

func (n *notation) missing(text []byte) bool {
	return len(text) == 0 || missingWords[string(text)] || slices.ContainsFunc(n.naWords, func(word string) bool { return word == string(text) })
}

// reading is a cell taken as a number with a given decimal mark.
type reading struct {
	value   float64
	ok      bool
	grouped bool // it has thousands separators
}

// readings returns the cell as a number with a decimal point and as one with a
// decimal comma.
func (n *notation) readings(text []byte) (point, comma reading) {
	if rest, ok := bytes.CutPrefix(text, []byte("−")); ok {
		text = append([]byte{'-'}, rest...)
	}
	if len(text) == 0 || text[0] > '9' {
		value, ok := number.Parse(text)
		return reading{value: value, ok: ok && !math.IsNaN(value)}, reading{value: value, ok: ok && !math.IsNaN(value)}
	}
	return n.read(text, '.'), n.read(text, ',')
}

func (n *notation) read(text []byte, point byte) reading {
	value, length := number.Scan(text, point)
	switch {
	case length == len(text):
		return reading{value: value, ok: true}
	case length == 0:
		value, ok := number.Parse(text)
		return reading{value: value, ok: ok && math.IsInf(value, 0)}
	}
	var buffer [48]byte
	plain, grouped := n.ungroup(buffer[:0], text, length, point)
	if !grouped {
		// Fortran writes the exponent of a double with D, and typeset tables its sign with −.
		rest := text[length:]
		switch {
		case bytes.HasPrefix(rest, []byte("e−")) || bytes.HasPrefix(rest, []byte("E−")):
			plain = append(append(append(plain, text[:length]...), "e-"...), rest[len("e−"):]...)
		case len(rest) > 2 && rest[0]|0x20 == 'd' && (rest[1] == '+' || rest[1] == '-') && bytes.IndexByte(text, point) >= 0:
			plain = append(append(append(plain, text[:length]...), 'e'), rest[1:]...)
		default:
			return reading{}
		}
	}
	value, length = number.Scan(plain, point)
	return reading{value: value, ok: length == len(plain), grouped: grouped}
}

// ungroup appends text without its thousands separators, the first of which
// must be at index at. Groups have three digits; with commas, all but the last
// may have two, as in India.
func (n *notation) ungroup(dst, text []byte, at int, point byte) (plain []byte, ok bool) {
	lead := text[:at]
	if lead[0] == '-' || lead[0] == '+' {
		lead = lead[1:]
	}
	if _, digits := number.ScanCount(lead); digits != len(lead) || digits > 3 || lead[0] == '0' {
		return dst, false
	}
	_, size := utf8.DecodeRune(text[at:])
	mark, rest := text[at:at+size], text[at:]
	if mark[0] == point || !slices.Contains(n.thousands, string(mark)) {
		return dst, false
	}
	plain = append(dst, text[:at]...)
	digits := 0
	for bytes.HasPrefix(rest, mark) {
		rest = rest[size:]
		if _, digits = number.ScanCount(rest); digits != 3 && (digits != 2 || mark[0] != ',') {
			return dst, false
		}
		plain, rest = append(plain, rest[:digits]...), rest[digits:]
	}
	if digits != 3 || bytes.ContainsAny(rest, "eE") {
		return dst, false
	}
	return append(plain, rest...), true
}

// kind is what a cell holds.
type kind uint8

const (
	absent kind = iota
	numeral
	word
)

// classify returns the kind of a cell and, for a numeral, a value it may have.
func (n *notation) classify(text []byte) (kind, float64) {
	if value, length := number.Scan(text, '.'); length > 0 && length == len(text) {
		return numeral, value
	}
	text = bytes.TrimSpace(text)
	if n.missing(text) {
		return absent, 0
	}
	switch point, comma := n.readings(text); {
	case point.ok:
		return numeral, point.value
	case comma.ok:
		return numeral, comma.value
	}
	return word, 0
}

// meaning is what a mark stands for in a cell such as 1,234 or 1.234.
type meaning uint8

const (
	doubtful meaning = iota
	decimal
	thousands
)

// style is how a column writes its numbers.
type style struct {
	point, comma         bool // the decimal marks that it may use
	dotMeans, commaMeans meaning
	affix                *affix // nil if there is none
}

// verdict says why a cell has no value.
type verdict uint8

const (
	fine verdict = iota
	notNumber
	twoWays
	otherMark
	otherAffix
)

// value reads a cell of a column of numbers.
func (n *notation) value(text []byte, s style) (float64, verdict) {
	if s.affix != nil {
		return n.affixedValue(text, s)
	}
	if value, length := number.Scan(text, '.'); length > 0 && length == len(text) && s.dotMeans == decimal {
		return value, fine
	}
	text = bytes.TrimSpace(text)
	if n.missing(text) {
		return math.NaN(), fine
	}
	point, comma := n.readings(text)
	if point.ok && comma.ok && point.value != comma.value {
		means, asDecimal, asThousands := s.dotMeans, point, comma
		if point.grouped {
			means, asDecimal, asThousands = s.commaMeans, comma, point
		}
		switch means {
		case decimal:
			return asDecimal.value, fine
		case thousands:
			return asThousands.value, fine
		}
		return 0, twoWays
	}
	switch {
	case point.ok && s.point:
		return point.value, fine
	case comma.ok && s.comma:
		return comma.value, fine
	case point.ok || comma.ok:
		return 0, otherMark
	}
	return 0, notNumber
}

// IsMissing reports whether a trimmed cell is empty, or one of the words that
// programs write for no value.
func IsMissing(text []byte) bool { return (&notation{}).missing(text) }
