package source

import (
	"bufio"
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
			return in, BadOption("Encoding", "%q is not known; use a name such as utf-8, utf-16le, windows-1252, latin1 or shift_jis", encoding)
		}
		if named != unicode.UTF8 {
			decoder = named.NewDecoder()
		}
	}
	if first, _ := in.Reader.Peek(1); decoder == transform.Nop && (len(first) == 0 || first[0] < utf8.RuneSelf) {
		return in, nil
	}
	decoded := transform.NewReader(in.Reader, unicode.BOMOverride(decoder))
	return Input{Name: in.Name, Reader: bufio.NewReaderSize(decoded, in.Reader.Size())}, nil
}

// CheckText refuses bytes that are not text. The caller adds the place.
func CheckText(text []byte) error {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	return fmt.Errorf("%.40q is not UTF-8 text; name the file's encoding with Options.Encoding, such as windows-1252 or utf-16le", text)
}
