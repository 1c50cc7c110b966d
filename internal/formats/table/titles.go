package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
)

// ReadTitles reads a table of IDs and their titles, and returns the title of
// each ID that has one. A header is read like the rest: it gives a title to an
// ID that nothing asks for.
func ReadTitles(ctx context.Context, in source.Input, opts options.Read) (map[string]string, error) {
	s, err := readSample(ctx, in, opts, dialect{})
	if err != nil {
		return nil, err
	}
	if err := s.split(ctx); err != nil {
		return nil, err
	}
	if s.need < 2 {
		return nil, in.Errorf("titles need two columns, the ID and the title, but %s is %s", s.lineName(s.records[0].line), s.excerpt(s.records[0]))
	}
	body := s.records[slices.IndexFunc(s.records, s.fits):]
	idAt, titleAt := s.titleColumns(body[0])
	p := &plan{dialect: s.dialect, columns: make([]column, s.width), need: max(idAt, titleAt) + 1, weight: -1}
	p.columns[idAt].use, p.columns[titleAt].use = label, label
	p.schema.LabelNames = make([]string, 2)
	r, err := s.start(ctx, p, layout{body: body})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	titles, held, refused := map[string]string{}, 0, error(nil)
	for {
		b, err := r.next(ctx)
		if errors.Is(err, io.EOF) {
			return titles, refused
		}
		if err != nil {
			return nil, err
		}
		for i, id := range b.labelColumns[one(idAt > titleAt)] {
			title := b.labelColumns[one(idAt < titleAt)][i]
			if earlier, ok := titles[id]; ok && title != "" && earlier != title {
				return nil, fmt.Errorf("%s: the ID %s has two titles, %s and %s; remove one", r.place(p, r.line-b.lines+b.rowLines[i], -1), quote(id), quote(earlier), quote(title))
			}
			if title != "" {
				titles[id] = title
			}
			held += idBytes + len(id) + len(title)
		}
		if refusal := run.Check(ctx, "reading "+in.Name, float64(held)); refusal != nil {
			titles, refused = map[string]string{}, refusal // the rest is only counted, for a figure that is enough
		}
	}
}

// titleColumns returns the columns of the IDs and of the titles: the first two,
// unless the header shows an index before them or the titles elsewhere.
func (s *sample) titleColumns(first record) (id, title int) {
	var names []string
	for j, cell := range s.cells(first) {
		if j < s.width {
			names = append(names, columns.Fold(string(cell.text)))
		}
	}
	if len(names) > 2 && names[0] == "" {
		id = 1
	}
	for _, word := range []string{"title", "name"} {
		title = slices.IndexFunc(names, func(name string) bool {
			return name == word || strings.HasSuffix(name, "_"+word) || strings.HasSuffix(name, "-"+word)
		})
		switch {
		case title > id:
			return id, title
		case title == id && id+1 < len(names) && (names[id] == "title" || strings.HasSuffix(names[id+1], "id")):
			return id + 1, title
		}
	}
	return id, id + 1
}
