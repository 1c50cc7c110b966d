package xlsx

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/run"
)

// book is what the sheets of a workbook share.
type book struct {
	parts       map[string]*zip.File // by name in lower case
	sheets      []sheet
	strings     string   // the shared ones, end to end
	ends        []uint32 // of each, after a 0
	styles      []style
	from1904    bool
	recalculate bool // the writer asks for every formula to be calculated on opening
}

type sheet struct{ name, state, link, part string }

type link struct{ id, kind, target string }

func (b *book) part(name string) *zip.File { return b.parts[strings.ToLower(name)] }

// keep draws the memory for an entry in one of the workbook's lists, which are seldom long.
func keep(ctx context.Context, e element) error {
	size := 128
	for _, a := range e.attributes {
		size += len(a.Value)
	}
	return run.Take(ctx, "the description of the workbook", float64(size))
}

func isTrue(text string) bool { return text == "1" || strings.EqualFold(text, "true") }

func openBook(ctx context.Context, archive *zip.Reader) (*book, error) {
	b := &book{parts: map[string]*zip.File{}}
	for _, part := range archive.File {
		name := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))
		// No checksum covers the names, and one bit turns sheet3 into sheet1.
		if other := b.parts[name]; other != nil && other.CRC32 != part.CRC32 {
			return nil, fmt.Errorf("it has two parts named %.60q", name)
		}
		b.parts[name] = part
	}
	main, err := b.mainPart(ctx)
	if err != nil {
		return nil, err
	}
	if err := b.readSheetList(ctx, main); err != nil {
		return nil, err
	}
	links, err := b.links(ctx, main)
	targets := map[string]string{}
	for i := 0; err == nil && i < len(links); i++ {
		switch l := links[i]; {
		case l.kind == "styles" && b.styles == nil:
			err = b.readStyles(ctx, l.target)
		case l.kind == "sharedStrings" && b.ends == nil:
			err = b.readStrings(ctx, l.target)
		default:
			targets[l.id] = l.target
		}
	}
	for j, s := range b.sheets {
		b.sheets[j].part = targets[s.link]
	}
	return b, err
}

// mainPart returns the name of the part that lists the sheets.
func (b *book) mainPart(ctx context.Context) (string, error) {
	main := "xl/workbook.xml"
	if b.part("_rels/.rels") == nil {
		return main, nil
	}
	roots, err := b.links(ctx, "")
	for _, l := range roots {
		if l.kind == "officeDocument" {
			main = l.target
		}
	}
	if strings.HasSuffix(main, ".bin") {
		return "", errors.New("it is a binary one (.xlsb); save it as .xlsx")
	}
	return main, err
}

func (b *book) readSheetList(ctx context.Context, main string) error {
	return b.walk(ctx, main, func(e element) error {
		switch {
		case e.name == "sheet" && e.parent == "sheets":
			b.sheets = append(b.sheets, sheet{name: e.attribute("name"), state: e.attribute("state"), link: e.attribute("id")})
			return keep(ctx, e)
		case e.name == "workbookPr" && e.parent == "workbook":
			b.from1904 = isTrue(e.attribute("date1904"))
		case e.name == "calcPr":
			b.recalculate = isTrue(e.attribute("fullCalcOnLoad"))
		}
		return nil
	}, nil)
}

// links returns the parts that one refers to, by their whole names.
func (b *book) links(ctx context.Context, from string) (all []link, err error) {
	folder, name := path.Split(from)
	err = b.walk(ctx, folder+"_rels/"+name+".rels", func(e element) error {
		if e.name != "Relationship" {
			return nil
		}
		target := e.attribute("Target")
		if !path.IsAbs(target) {
			target = folder + target
		}
		all = append(all, link{e.attribute("Id"), path.Base(e.attribute("Type")), strings.TrimPrefix(path.Clean(target), "/")})
		return keep(ctx, e)
	}, nil)
	return all, err
}

func (b *book) readStyles(ctx context.Context, name string) error {
	custom := map[int]style{}
	var formats []int // of each style
	err := b.walk(ctx, name, func(e element) error {
		switch id, _ := strconv.Atoi(strings.TrimSpace(e.attribute("numFmtId"))); {
		case e.name == "numFmt" && e.parent == "numFmts":
			custom[id] = styleOf(e.attribute("formatCode"))
		case e.name == "xf" && e.parent == "cellXfs":
			formats = append(formats, id)
		default:
			return nil
		}
		return keep(ctx, e)
	}, nil)
	b.styles = make([]style, len(formats))
	for i, id := range formats {
		s, ok := custom[id]
		if !ok {
			s = builtIn(id)
		}
		b.styles[i] = s
	}
	return err
}

func (b *book) readStrings(ctx context.Context, name string) error {
	part := b.part(name)
	if part == nil {
		return nil // some writers list it though they have no string to share
	}
	// A string and its end take less room than its XML.
	if err := run.Take(ctx, "holding its text", float64(part.UncompressedSize64)); err != nil {
		return err
	}
	var all strings.Builder
	all.Grow(int(min(part.UncompressedSize64, 1032*part.CompressedSize64))) // no more can be deflated into so few bytes
	b.ends = []uint32{0}
	err := b.walk(ctx, name, nil, func(e element, text []byte) error {
		if e.isText() {
			all.WriteString(unescape(string(text)))
		} else if e.name == "si" {
			b.ends = append(b.ends, uint32(all.Len()))
		}
		return nil
	})
	b.strings = all.String()
	return err
}
