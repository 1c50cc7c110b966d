package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/eckart-go/eckart/internal/formats/number"
)

// maxDepth bounds the nesting that is searched for fields.
const maxDepth = 32

// scanner walks one line of JSON. Numbers, which are nearly all of the text,
// are read here; encoding/json sees only strings with escapes.
type scanner struct {
	text []byte
	at   int
	path []byte // the keys that lead to the value at hand, joined by dots
}

func (s *scanner) syntax() error {
	if s.at >= len(s.text) {
		return errors.New("the JSON ends too soon; each line must hold one whole object or list")
	}
	return fmt.Errorf("the JSON is not valid at %.20q; each line must hold one whole object or list", s.text[s.at:])
}

// peek returns the next byte that is not a space, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c != ' ' && c != '\t' {
			return c
		}
	}
	return 0
}

func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

// line calls visit at each value of the line that is not an object or a list of
// objects. visit must move past the value.
func (s *scanner) line(visit func() error) error {
	s.path = s.path[:0]
	if c := s.peek(); c != '{' && c != '[' {
		return s.syntax()
	}
	if err := s.value(visit, 0); err != nil {
		return err
	}
	if s.peek(); s.at < len(s.text) {
		return s.syntax()
	}
	return nil
}

func (s *scanner) value(visit func() error, depth int) error {
	c := s.peek()
	nested := c == '[' && bytes.HasPrefix(bytes.TrimLeft(s.text[s.at+1:], " \t"), []byte{'{'})
	if c != '{' && !nested || depth == maxDepth {
		return visit()
	}
	s.at++
	closing, parent := c+2, len(s.path) // ] and } are two after [ and {
	for i := 0; !s.take(closing); i++ {
		if i > 0 && !s.take(',') {
			return s.syntax()
		}
		if s.path = s.path[:parent]; depth > 0 {
			s.path = append(s.path, '.')
		}
		if nested {
			s.path = fmt.Append(s.path, i)
		} else if key, ok := s.quoted(); ok && s.take(':') {
			s.path = append(s.path, key...)
		} else {
			return s.syntax()
		}
		if err := s.value(visit, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// quoted reads a string.
func (s *scanner) quoted() (text []byte, ok bool) {
	if s.peek() != '"' {
		return nil, false
	}
	escaped := false
	for end := s.at + 1; end < len(s.text); end++ {
		switch s.text[end] {
		case '\\':
			escaped = true
			end++
		case '"':
			text = s.text[s.at+1 : end]
			if escaped {
				var decoded string
				if json.Unmarshal(s.text[s.at:end+1], &decoded) != nil {
					return nil, false
				}
				text = []byte(decoded)
			}
			s.at = end + 1
			return text, true
		}
	}
	s.at = len(s.text) // it is not closed
	return nil, false
}

// bare reads a number, true, false or null. Like Python it takes NaN and Infinity.
func (s *scanner) bare() (text []byte, ok bool) {
	s.peek()
	text = s.text[s.at:]
	if end := bytes.IndexAny(text, ",]} \t"); end >= 0 {
		text = text[:end]
	}
	if _, ok = number.Parse(text); ok || string(text) == "null" || string(text) == "true" || string(text) == "false" {
		s.at += len(text)
		return text, true
	}
	return nil, false
}

// skip moves past any value and returns its text, without quotes if it is a string.
func (s *scanner) skip() (text []byte, err error) {
	var ok bool
	switch s.peek() {
	case '"':
		text, ok = s.quoted()
	case '[', '{':
		return s.skipBrackets()
	default:
		text, ok = s.bare()
	}
	if !ok {
		return nil, s.syntax()
	}
	return text, nil
}

func (s *scanner) skipBrackets() ([]byte, error) {
	from := s.at
	for depth := 0; s.at < len(s.text); {
		switch s.text[s.at] {
		case '"':
			if _, ok := s.quoted(); !ok {
				return nil, s.syntax()
			}
			continue
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if s.at++; depth == 0 {
			return s.text[from:s.at], nil
		}
	}
	return nil, s.syntax()
}

// number reads a number, or null as NaN. A number in quotes counts too.
func (s *scanner) number() (float64, error) {
	text, err := s.skip()
	if err != nil {
		return 0, err
	}
	value, ok := number.Parse(text)
	switch {
	case string(text) == "null" || len(text) == 0:
		return math.NaN(), nil
	case !ok:
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	return value, nil
}

// vector reads a list of numbers into dst, as far as it has room, and returns
// the length of the list.
func (s *scanner) vector(dst []float64) (n int, err error) {
	if !s.take('[') {
		text, err := s.skip()
		if err == nil {
			err = fmt.Errorf("%.40q is not a list of numbers", text)
		}
		return 0, err
	}
	for !s.take(']') {
		if n > 0 && !s.take(',') {
			return n, s.syntax()
		}
		if count, end := number.Fields(dst[min(n, len(dst)):], s.text[s.at:], ',', '.'); count > 0 {
			n, s.at = n+count, s.at+end
			continue
		}
		value, err := s.number()
		if err != nil {
			return n, err
		}
		if n < len(dst) {
			dst[n] = value
		}
		n++
	}
	return n, nil
}
