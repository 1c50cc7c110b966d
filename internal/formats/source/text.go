package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/eckart-go/eckart/matrix"
)

// Text returns the input as UTF-8, decoded as its byte-order mark says or else
// from the named encoding, which is UTF-8 if empty.
//
// Input that is UTF-8 already is not checked here, on one thread: digits need
// no check, and readers pass what else they keep or quote to [CheckText]. With
// nothing to decode the input comes back as it is, At included.
func (in Input) Text(encoding string) (Input, error) {
	var decoder transform.Transformer = transform.Nop
	if encoding != "" {
		named, err := htmlindex.Get(encoding)
		if err != nil {
			return in, matrix.OptionErrorf("Encoding", "%q is not known; use a name such as utf-8, utf-16le, windows-1252, latin1 or shift_jis", encoding)
		}
		if named != unicode.UTF8 {
			decoder = named.NewDecoder()
		}
	}
	if first, _ := in.Reader.Peek(1); decoder == transform.Nop && (len(first) == 0 || first[0] < utf8.RuneSelf) {
		return in, nil
	}
	decoded := transform.NewReader(in.Reader, unicode.BOMOverride(decoder))
	return Input{Name: in.Name, Reader: bufio.NewReaderSize(decoded, in.Reader.Size()), Live: in.Live}, nil
}

// ErrZeros reports text that gives way to zero bytes. The caller adds the place.
var ErrZeros = errors.New("there are zero bytes in place of text, as in a download that did not finish; fetch or write the file again")

// CheckText refuses bytes that are not text. The caller adds the place.
func CheckText(text []byte) error {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	// No encoding has so many zeros in a row.
	if utf8.Valid(text) && bytes.Contains(text, make([]byte, 4)) {
		return ErrZeros
	}
	return fmt.Errorf("%.40q is not UTF-8 text; name the file's encoding with Options.Encoding, such as windows-1252 or utf-16le", text)
}
