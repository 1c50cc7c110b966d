package chunk

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/eckart-go/eckart/internal/formats/source"
)

// Section is the lines of a text that begin within its [source.Slice], or else all
// of them. A reader numbers its lines as if none had been passed over.
type Section struct {
	Text  io.Reader
	Cut   bool // it is a slice
	Later bool // lines were passed over
	Inner bool // lines follow

	first  int   // the number that the reader gives to the first line
	offset int64 // of that line in the input
	// before reads the lines that were passed over, or the last of them. It counts
	// them if it has read all, and reports whether a record ends with them.
	before func() (lines int, sound bool)
}

// mostCounted is the most bytes that are read only to give a line its number.
const mostCounted = 1 << 30

// SectionOf returns the section of the text that [Head.From] gave, which starts at a line.
func SectionOf(in source.Input, text io.Reader, line int, cut Cutter) (Section, error) {
	body, ok := text.(*io.SectionReader)
	if in.Slice == nil || in.At == nil || !ok {
		return Section{Text: text}, nil
	}
	in.Slice.Heeded = true
	from, to := in.Slice.Of(body.Size())
	from, fromErr := lineStart(body, from)
	to, toErr := lineStart(body, to)
	if err := errors.Join(fromErr, toErr); err != nil {
		return Section{}, in.Errorf("%w", err)
	}
	s := Section{Text: io.NewSectionReader(body, from, to-from), Cut: true, Later: from > 0, Inner: to < body.Size(), first: line}
	s.offset = in.Size - body.Size() + from
	s.before = sync.OnceValues(func() (int, bool) {
		start := int64(0)
		if s.offset > mostCounted {
			start, _ = lineStart(body, max(0, from-16*Size)) // an error shows again below
		}
		return countRecords(io.NewSectionReader(body, start, from-start), cut)
	})
	return s, nil
}

// lineStart returns where the first line begins that does not begin before at.
func lineStart(text *io.SectionReader, at int64) (int64, error) {
	if at == 0 {
		return 0, nil
	}
	rest := bufio.NewReader(io.NewSectionReader(text, at-1, text.Size()))
	for ; ; at++ {
		c, err := rest.ReadByte()
		if errors.Is(err, io.EOF) {
			return text.Size(), nil
		} else if err != nil || c == '\n' {
			return at, err
		}
		if next, _ := rest.Peek(1); c == '\r' && !bytes.Equal(next, []byte{'\n'}) {
			return at, nil
		}
	}
}

// countRecords returns the lines of a text that ends with one, and whether a record ends there too.
func countRecords(r io.Reader, cut Cutter) (lines int, whole bool) {
	var text []byte
	for last := false; !last; {
		var err error
		if text, last, err = fill(r, append(make([]byte, 0, 2*len(text)+Size), text...)); err != nil || len(text) > source.MaxLine {
			return lines, false
		}
		if last && bytes.HasSuffix(text, []byte{'\r'}) { // or it would be held back as half of a CRLF
			text = append(text, '\n')
		}
		n := cut(text, false)
		lines, text = lines+CountLineEnds(text[:n]), text[n:]
	}
	return lines, len(text) == 0
}

// Sound reports whether the section starts at a record, and not inside quotes. It is slow.
func (s Section) Sound() bool {
	if !s.Later {
		return true
	}
	_, sound := s.before()
	return sound
}

// Line names a line by its number in the input, unless that would take very long.
func (s Section) Line(line int) string {
	if !s.Later || s.offset > mostCounted {
		return s.QuickLine(line)
	}
	passed, _ := s.before()
	return fmt.Sprint("line ", passed+line)
}

// QuickLine names a line without reading those that were passed over.
func (s Section) QuickLine(line int) string {
	if !s.Later {
		return fmt.Sprint("line ", line)
	}
	return fmt.Sprintf("line %d after byte %d", line-s.first+1, s.offset)
}

// Rows returns the count of rows for a remark, unless it is only that of a slice.
func (s Section) Rows(counted string) string {
	if s.Cut {
		return "rows"
	}
	return counted
}
