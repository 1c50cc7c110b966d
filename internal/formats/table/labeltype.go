package table

import (
	"cmp"
	"strconv"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

var fraction = run.Pattern(`^-?(0|[1-9]\d*)(\.\d+([eE][-+]?\d+)?|[eE][-+]?\d+)$`)

// TypeOfLabel returns the type that spells a label just so, as JSON has it. So 007 is text.
func TypeOfLabel(text string) matrix.LabelType {
	var digits [20]byte
	if text == "true" || text == "false" {
		return matrix.LabelBoolean
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && string(strconv.AppendInt(digits[:0], n, 10)) == text {
		return matrix.LabelInteger
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil && string(strconv.AppendUint(digits[:0], n, 10)) == text {
		return matrix.LabelUnsigned
	}
	if fraction().MatchString(text) {
		return matrix.LabelReal
	}
	return matrix.LabelText
}

// SetType notes the type of a label in a layout, which lists none that is text.
func SetType(layout *matrix.Layout, name string, kind matrix.LabelType) {
	if kind == matrix.LabelText {
		return
	}
	if layout.Labels == nil {
		layout.Labels = map[string]matrix.LabelType{}
	}
	layout.Labels[name] = kind
}

// LabelSurvey finds the one type that holds the labels of a column.
type LabelSurvey struct {
	kind                  matrix.LabelType
	mixed, negative, long bool
}

// Add notes a label that is not null. One that the file marks as text is just that.
func (s *LabelSurvey) Add(text string, quoted bool) {
	own := TypeOfLabel(text)
	whole := own == matrix.LabelInteger || own == matrix.LabelUnsigned
	s.negative, s.long = s.negative || whole && text[0] == '-', s.long || whole && len(text) > 15
	switch {
	case quoted || own == matrix.LabelText || s.kind != "" && (own == matrix.LabelBoolean) != (s.kind == matrix.LabelBoolean):
		s.mixed = true
	case own == matrix.LabelInteger:
		s.kind = cmp.Or(s.kind, own)
	case s.kind != matrix.LabelReal:
		s.kind = own
	}
}

// Type returns text if no other type keeps every label.
func (s LabelSurvey) Type() matrix.LabelType {
	if s.mixed || s.kind == matrix.LabelUnsigned && s.negative || s.kind == matrix.LabelReal && s.long {
		return matrix.LabelText
	}
	return s.kind
}
