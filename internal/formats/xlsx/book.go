package xlsx

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/run"
)

// book is what the sheets of a workbook share. excelize, which writes workbooks,
// gives neither styles nor formulas nor merged cells to a reader that streams.
type book struct {
	parts       map[string]*zip.File // by name in lower case
	sheets      []sheet
	strings     []string
	styles      []style
	from1904    bool
	recalculate bool // the writer asks for every formula to be calculated on opening
}

type sheet struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	Link  string `xml:"id,attr"`
	part  string
}

type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// richText is a string, whole or in runs.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

var escape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func (r richText) String() string {
	text := r.Text + strings.Join(r.Runs, "")
	if !strings.Contains(text, "_x") {
		return text
	}
	return escape.ReplaceAllStringFunc(text, func(code string) string {
		char, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(char))
	})
}

func openBook(ctx context.Context, archive *zip.Reader) (*book, error) {
	b := &book{parts: map[string]*zip.File{}}
	for _, part := range archive.File {
		b.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	main := "xl/workbook.xml"
	roots, _ := b.links("") // without them the usual name is tried
	for _, l := range roots {
		if path.Base(l.Type) == "officeDocument" {
			main = l.Target
		}
	}
	if strings.HasSuffix(main, ".bin") {
		return nil, errors.New("it is a binary one (.xlsb); save it as .xlsx")
	}
	var listed struct {
		Sheets     []sheet `xml:"sheets>sheet"`
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
	}
	if err := decode(b, main, &listed); err != nil {
		return nil, err
	}
	b.sheets, b.from1904, b.recalculate = listed.Sheets, listed.Properties.From1904, listed.Calculation.OnLoad
	links, err := b.links(main)
	for i := 0; err == nil && i < len(links); i++ {
		switch l := links[i]; path.Base(l.Type) {
		case "styles":
			err = b.readStyles(l.Target)
		case "sharedStrings":
			err = b.readStrings(ctx, l.Target)
		default:
			for j := range b.sheets {
				if b.sheets[j].Link == l.ID {
					b.sheets[j].part = l.Target
				}
			}
		}
	}
	return b, err
}

// read passes a part to use, and then verifies its checksum.
func (b *book) read(name string, use func(*xml.Decoder) error) error {
	part := b.parts[strings.ToLower(name)]
	if part == nil {
		return fmt.Errorf("it lacks the part %q", name)
	}
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if err = use(xml.NewDecoder(content)); err == nil {
		_, err = io.Copy(io.Discard, content)
	}
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("its part %q is empty", name)
	}
	return err
}

func decode[T any](b *book, name string, into *T) error {
	return b.read(name, func(d *xml.Decoder) error { return d.Decode(into) })
}

// each calls use at the start of each element of a part. It may read the element.
func (b *book) each(ctx context.Context, name string, use func(*xml.Decoder, xml.StartElement) error) error {
	return b.read(name, func(d *xml.Decoder) error {
		for {
			token, err := d.Token()
			if start, ok := token.(xml.StartElement); ok {
				err = errors.Join(use(d, start), ctx.Err())
			} else if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
		}
	})
}

// links returns the parts that one refers to, by their whole names.
func (b *book) links(from string) ([]link, error) {
	var all struct {
		Links []link `xml:"Relationship"`
	}
	folder, name := path.Split(from)
	err := decode(b, folder+"_rels/"+name+".rels", &all)
	for i, l := range all.Links {
		if !path.IsAbs(l.Target) {
			l.Target = folder + l.Target
		}
		all.Links[i].Target = strings.TrimPrefix(path.Clean(l.Target), "/")
	}
	return all.Links, err
}

func (b *book) readStyles(name string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var all struct {
		Formats []format `xml:"numFmts>numFmt"`
		Cells   []format `xml:"cellXfs>xf"`
	}
	err := decode(b, name, &all)
	custom := map[int]style{}
	for _, f := range all.Formats {
		custom[f.ID] = styleOf(f.Code)
	}
	for _, f := range all.Cells {
		s, ok := custom[f.ID]
		if !ok {
			s = builtIn(f.ID)
		}
		b.styles = append(b.styles, s)
	}
	return err
}

func (b *book) readStrings(ctx context.Context, name string) error {
	if b.parts[strings.ToLower(name)] == nil {
		return nil // some writers list it though they have no string to share
	}
	held := 0
	return b.each(ctx, name, func(d *xml.Decoder, start xml.StartElement) error {
		if start.Name.Local != "si" {
			return nil
		}
		var text richText
		if err := d.DecodeElement(&text, &start); err != nil {
			return err
		}
		b.strings = append(b.strings, text.String())
		held += 32 + len(b.strings[len(b.strings)-1])
		return run.Check(ctx, "the strings of the workbook", float64(held))
	})
}
