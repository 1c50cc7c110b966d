package source

import (
	"cmp"
	"fmt"
)

// Field returns the first run of bytes without spaces or tabs, and what follows it.
func Field(line []byte) (field, rest []byte) {
	from := 0
	for from < len(line) && (line[from] == ' ' || line[from] == '\t') {
		from++
	}
	to := from
	for to < len(line) && line[to] != ' ' && line[to] != '\t' {
		to++
	}
	return line[from:to], line[to:]
}

// Unexpected returns the error for a field that is not what it should be.
func Unexpected(field []byte, wanted string) error {
	if len(field) == 0 {
		return fmt.Errorf("the line ends where %s should be", wanted)
	}
	return cmp.Or(CheckText(field), fmt.Errorf("%.40q is not %s", field, wanted))
}

// LineError returns err with the input's name and a line, counted from 1.
func (in Input) LineError(line int, err error) error {
	return fmt.Errorf("%s, line %d: %w", in.Name, line, err)
}
