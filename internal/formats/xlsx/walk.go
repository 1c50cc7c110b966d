package xlsx

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
)

// The decoder holds a whole tag or run of text, and every open element, so both are bounded.
const (
	maxToken = 4 << 20
	maxDepth = 256
)

var errLongText = fmt.Errorf("it has a text or tag of more than %d MiB", maxToken>>20)

// rationed fails once more than maxToken bytes are read since taken was cleared.
type rationed struct {
	io.Reader
	taken int
}

func (r *rationed) Read(p []byte) (int, error) {
	if r.taken > maxToken {
		return 0, errLongText
	}
	n, err := r.Reader.Read(p)
	r.taken += n
	return n, err
}

// element is one of XML, as it begins or ends.
type element struct {
	name, parent string
	attributes   []xml.Attr
}

func (e element) attribute(name string) string {
	for _, a := range e.attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// isText reports whether the element holds a string, or a run of one, and not its pronunciation.
func (e element) isText() bool { return e.name == "t" && e.parent != "rPh" }

// walk reads a part to its end, and so verifies its checksum. It calls start as
// each element begins and then end, with the text after its last child. Either may be nil.
func (b *book) walk(ctx context.Context, name string, start func(element) error, end func(element, []byte) error) error {
	part := b.part(name)
	if part == nil {
		return fmt.Errorf("it lacks the part %.60q", name)
	}
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	input := &rationed{Reader: content}
	d, open, found := xml.NewDecoder(input), []element{{}}, false
	var text []byte
	for err == nil {
		var token xml.Token
		input.taken = 0
		switch token, err = d.Token(); token := token.(type) {
		case xml.StartElement:
			e := element{token.Name.Local, open[len(open)-1].name, token.Attr}
			if open, text, found = append(open, element{name: e.name, parent: e.parent}), text[:0], true; len(open) > maxDepth {
				err = errors.New("its elements are nested too deeply")
			} else if start != nil {
				err = cmp.Or(start(e), ctx.Err())
			}
		case xml.CharData:
			if text = append(text, token...); len(text) > maxToken {
				err = errLongText
			}
		case xml.EndElement:
			if end != nil {
				err = cmp.Or(end(open[len(open)-1], text), ctx.Err())
			}
			open, text = open[:len(open)-1], text[:0]
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		if damage := source.Damage(ctx, err, content); damage != nil {
			return fmt.Errorf("its part %.60q is damaged (%w); copy or save it again", name, damage)
		}
		return err
	case !found:
		return fmt.Errorf("its part %.60q is empty", name)
	}
	return nil
}

var escape = run.Pattern(`_x[0-9A-Fa-f]{4}_`)

// unescape undoes what [appendEscaped] does beyond XML.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escape().ReplaceAllStringFunc(text, func(code string) string {
		char, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(char))
	})
}
