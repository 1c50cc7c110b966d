package matrix

import "fmt"

// Remark is something that a caller should know about a result.
type Remark struct {
	Code   string `json:"code"` // stable, such as "rows-dropped"; docs/remarks.md lists all but those of notes
	Level  Level  `json:"level,omitempty"`
	Text   string `json:"text"`
	Option string `json:"option,omitempty"` // the field of the options that bears on it, if any
	// Detail may name a file, so no model saves it.
	Detail string `json:"-"`
}

// Level says how much a remark matters.
type Level string

// The levels.
const (
	Warning  Level = ""         // the result may not be what was meant
	Decision Level = "decision" // something was decided that changed the answer
	Note     Level = "note"     // how the work was done; it changed nothing
)

// Remark returns a remark of this level, with its text formatted as by [fmt.Sprintf].
func (l Level) Remark(code, format string, args ...any) Remark {
	return Remark{Code: code, Level: l, Text: fmt.Sprintf(format, args...)}
}

// See returns the remark with the option that bears on it.
func (r Remark) See(option string) Remark {
	r.Option = option
	return r
}

// String returns the text, the detail and the option as one line.
func (r Remark) String() string {
	if r.Detail != "" {
		r.Text += "; " + r.Detail
	}
	if r.Option != "" {
		r.Text += " (see Options." + r.Option + ")"
	}
	return r.Text
}
