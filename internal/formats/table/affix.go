package table

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/eckart-go/eckart/internal/run"
)

// affix is a currency before a number, or a currency or a percent sign after it.
type affix struct{ before, after string }

var affixed = run.Pattern(`^([-−+(]?)(?:([A-Z]{0,2}\p{Sc})\p{Zs}?)?([-−]?[\d.,](?:[\d.,'’\p{Zs}]*\d)?)\p{Zs}?([%\p{Sc}]?)(\)?)$`)

// affixOf returns the affix of a cell, which is zero if it has none.
func (n *notation) affixOf(text []byte) affix {
	if len(text) > 40 || !slices.ContainsFunc(text, func(c byte) bool { return c == '%' || c == '$' || c > '~' }) {
		return affix{}
	}
	parts := affixed().FindSubmatch(text)
	if parts == nil {
		return affix{}
	}
	a := affix{string(parts[2]), string(parts[4])}
	if plain, ok := a.strip(text); !ok || !n.numerals([][]byte{plain}) {
		return affix{}
	}
	return a
}

// strip returns a trimmed cell without the affix. Accountants' brackets become a minus.
func (a affix) strip(text []byte) (plain []byte, ok bool) {
	minus := false
	for _, sign := range []affix{{"(", ")"}, {"-", ""}, {"−", ""}, {"+", ""}} {
		if inner, ok := sign.cut(text); ok {
			text, minus = inner, sign.before != "+"
			break
		}
	}
	if plain, ok = a.cut(text); minus {
		plain = append([]byte{'-'}, plain...)
	}
	return plain, ok && len(plain) > 0
}

func (a affix) cut(text []byte) ([]byte, bool) {
	text, before := bytes.CutPrefix(text, []byte(a.before))
	text, after := bytes.CutSuffix(text, []byte(a.after))
	return bytes.TrimSpace(text), before && after
}

// affixedValue reads a cell of a column whose numbers have an affix. Only a zero
// may go without: 0.5 beside 12% could be either.
func (n *notation) affixedValue(text []byte, s style) (float64, verdict) {
	a := s.affix
	s.affix, text = nil, bytes.TrimSpace(text)
	if plain, ok := a.strip(text); ok && !n.missing(text) {
		return n.value(plain, s)
	}
	if value, verdict := n.value(text, s); verdict == fine && (value == 0 || math.IsNaN(value)) {
		return value, fine
	}
	return 0, otherAffix
}

// undress replaces the survey of each column whose cells all have one affix by
// that of its numbers.
func (s *sample) undress(surveys []survey) {
	for j, v := range surveys {
		if w := v.words; w != nil && int(w.plain.numbers) == w.count && !v.varied && v.last == 0 {
			surveys[j] = w.plain
			surveys[j].affix = &w.affix
			// Dollars and pounds are not written with a decimal comma.
			surveys[j].point.grouped = w.plain.point.grouped || w.plain.comma.doubtful && w.plain.comma.sure == 0 && (w.affix.before == "$" || w.affix.before == "£")
		}
	}
}

// dressed matches a number with a currency, a bracket or a bound before it, or
// with a unit or an uncertainty after it.
var dressed = run.Pattern(`^((?:[-−–+(\[{<>≤≥=~≈'\p{Zs}]|[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|Rs\.?|kr\.?)*)` +
	`(?:\p{Nd}(?:[\p{Nd}.,'’\p{Zs}]*\p{Nd})?|[.,]\d+)(?:[eE][-+]?\d+)?` +
	`(?:\p{Zs}*(?:±|\+/-|\()\p{Zs}*[\d.,]+%?\)?|\p{Zs}*([^\d\p{Zs}]{1,10}(?:\^?-?[123])?))?$`)

// dressing reports whether a word is a number with something around it, and what.
func dressing(text []byte) (around string, ok bool) {
	if len(text) > 64 || !bytes.ContainsFunc(text, unicode.IsDigit) {
		return "", false
	}
	parts := dressed().FindSubmatch(text)
	if parts == nil {
		return "", false
	}
	before, after := strings.Trim(string(parts[1]), "-−+ "), string(parts[2])
	switch {
	case after == "st" || after == "nd" || after == "rd" || after == "th":
		return "", false
	case after != "" && after[len(after)-1]-'0' < 10 && !strings.ContainsAny(after, "ms"):
		return "", false // a code such as 1A2 or a range such as 1-3, unlike m2 or s-1
	case before == "" && code().Match(text) && !slices.Contains(shortUnits, strings.ToLower(after)):
		return "", false
	case before == "" && after == "":
		// Dates and times such as 18.00.00 get this far.
		return "", bytes.ContainsAny(text, "±(/–") || !bytes.ContainsAny(text, "0123456789")
	}
	return before + "…" + after, true
}

// code matches labels such as 1A, 1007_s_at and 0.png, and also 12kg.
var code = run.Pattern(`^\d+[-_.]?[A-Za-z][\w.-]*$`)

// shortUnits are written against a whole number more often than codes end in them.
var shortUnits = strings.Fields("g kg mg lb lbs oz m m2 m3 km cm mm nm ft in ml s ms sec min h hr k kb mb gb hz khz mhz ghz kw kwh mph ppm px")
