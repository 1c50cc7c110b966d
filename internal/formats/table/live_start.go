package table

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
)

// opening settles a live table from its first lines and the contract of the model,
// where a file would give a sample.
type opening struct {
	*sample
	at, line int    // of the next line: where it is in the head, and its number
	held     []spot // the lines so far, which are titles if a header follows, and otherwise bad rows
}

// spot is a line of the head, which may move as it grows.
type spot struct{ from, to, line int }

// shape counts the cells of a line in one dialect.
type shape struct {
	record
	dialect
	numbers, words, lists int
	names                 int  // of the model's variables
	broken                bool // a word stands between two numbers
}

// repeats reports whether two lines are rows of one shape, which is then no accident.
func (t shape) repeats(above shape, variables int) bool {
	return (t.numbers > t.words || t.numbers == variables) && t.width == above.width && t.numbers == above.numbers
}

// openLive returns nil if the first lines are not those of a plain table. The head
// then still has all that was read.
func (s *sample) openLive(ctx context.Context) (source.Reader, error) {
	o := &opening{sample: s, line: s.head.Line}
	var above shape
	for len(o.held) < sampleLines {
		at, found, err := o.next(ctx)
		if !found {
			return nil, err
		}
		text := s.head.Text[at.from:at.to]
		if sep, length := toldSeparator(text); length > 0 && o.held == nil {
			s.dialect = separatedBy(cmp.Or(s.sep, sep))
			continue
		}
		if bytes.IndexByte(text[:min(len(text), 4)], 0) >= 0 || s.opts.Expect.Names == nil && s.looksLikeWords() && s.startsAsWords() {
			return nil, nil
		}
		line := o.shapeOf(at)
		named, err := o.isHeader(line)
		switch {
		case err != nil:
			return nil, err
		case named:
			return o.belowHeader(ctx, at, line.dialect)
		case line.remark() && (isComment(text) || line.numbers == 0):
		case line.lists > 0, o.settles(line), line.repeats(above, s.opts.Expect.Cols):
			return o.atRow(ctx, at, line, above)
		}
		o.held, above = append(o.held, at), line
	}
	return nil, o.errorAt(o.held[0].line, "none of the first %d lines is a header with the model's columns, or a row of its %s; if the table starts further down, use Options.Skip",
		sampleLines, run.Counted(s.opts.Expect.Cols, "number"))
}

// startsAsWords tells word vectors from readings that start with a time.
func (s *sample) startsAsWords() bool {
	_, counted := s.counts()
	first, _, _ := bytes.Cut(s.head.Text, []byte{' '})
	return counted || !bytes.ContainsAny(first, "0123456789")
}

// next waits for the next line that is not blank or skipped.
func (o *opening) next(ctx context.Context) (at spot, found bool, err error) {
	for {
		text, err := o.head.LineAt(ctx, o.at)
		if len(text) == 0 {
			return at, false, err
		}
		at, o.at, o.line = spot{o.at, o.at + len(text), o.line}, o.at+len(text), o.line+1
		if at.line > o.opts.Skip && len(bytes.TrimSpace(text)) > 0 {
			return at, true, nil
		}
	}
}

func (o *opening) recordAt(at spot, d dialect) record {
	r := (&cursor{dialect: d, text: o.head.Text[at.from:at.to]}).record()
	r.line = at.line
	return r
}

// shapeOf splits a line in the dialect that finds the most names of the model in
// it, or else the most numbers, or else the first that splits it at all.
func (o *opening) shapeOf(at spot) (best shape) {
	candidates := slices.Concat(separators, []string{" "})
	if o.sep != "" {
		candidates = []string{o.sep}
	}
	wanted := columns.NewIndex(o.opts.Expect.Names)
	for i, sep := range candidates {
		d := separatedBy(sep)
		t := shape{record: o.recordAt(at, d), dialect: d}
		if bare, commented := o.bare(t.record, d); commented {
			t.record = bare
		}
		interrupted := false
		for _, cell := range d.cells(t.record) {
			if k, _ := o.classify(cell.text); k == numeral || o.affixOf(cell.text) != (affix{}) {
				t.numbers, t.broken = t.numbers+1, interrupted
			} else if k == word {
				t.words, interrupted = t.words+1, t.numbers > 0
			}
			t.lists += one(listLength(cell.text) == o.opts.Expect.Cols || o.opts.Field != "" && listLength(cell.text) > 0)
			t.names += one(wanted.Loose(string(d.unguard(cell.text))) != nil)
		}
		// Commas split "1,5;2,5" into more numbers than it has, so a line that fits comes first.
		rank := func(t shape) []int {
			return []int{t.names, t.lists, one(o.settles(t) && t.width > 1), t.numbers, one(t.width > 1), one(t.width == 1 && t.sep == ",")}
		}
		if i == 0 || slices.Compare(rank(t), rank(best)) > 0 {
			best = t
		}
	}
	return best
}

// bare returns the header that numpy.savetxt writes as a comment, without its mark.
func (o *opening) bare(r record, d dialect) (record, bool) {
	if !isComment(r.text) || o.opts.Expect.Names == nil {
		return r, false
	}
	bare, _ := (&sample{dialect: d}).uncomment(r)
	return bare, d.placesOf(o.opts.Expect.Names, bare) != nil
}

// placesOf returns the cell of a record that has each name, or nil unless all are there.
func (d dialect) placesOf(names []string, r record) []int {
	var cells []string
	for _, cell := range d.cells(r) {
		cells = append(cells, string(d.unguard(cell.text)))
	}
	if places, _ := columns.Pair(names, cells, false); len(names) > 0 && !slices.Contains(places, -1) {
		return places
	}
	return nil
}

// isHeader reports whether a line names the columns. One that has most of the
// model's names does, and the lack of the others is then an error.
func (o *opening) isHeader(line shape) (bool, error) {
	expect := o.opts.Expect
	switch {
	case o.opts.Header == options.HeaderNo || isComment(line.text):
		return false, nil
	case o.opts.Header == options.HeaderYes || o.opts.SkipAfterHeader > 0:
		return line.names > 0 || line.lists == 0 && line.width >= expect.Cols || o.opts.Skip > 0, nil
	case 2*line.names > expect.Cols && (line.names == expect.Cols || line.numbers == 0):
		return true, nil
	}
	var values []float64
	for _, cell := range line.cells(line.record) {
		if k, value := o.classify(cell.text); k == numeral {
			values = append(values, value)
		}
	}
	numbered := expect.Names != nil && !slices.ContainsFunc(expect.Names, func(name string) bool { return o.isWord([]byte(name)) })
	if len(values) > 2 && evenlySpaced(values) && (numbered || values[0] == 0 && values[1] == 1 && !bytes.Contains(line.text, []byte{'.'})) {
		return false, (&finder{sample: o.sample}).askHeader(line.record, "has evenly spaced numbers")
	}
	return false, nil
}

// settles reports whether a line without a header shows where the variables are. So
// does one that shows that only a header or an option can tell.
func (o *opening) settles(line shape) bool {
	expect := o.opts.Expect
	if line.numbers == 0 {
		return false
	}
	if o.opts.Selects() {
		roles, err := columns.Roles(o.opts, nil, line.width)
		free := 0
		for j, cell := range line.cells(line.record) {
			if k, _ := o.classify(cell.text); err == nil && (roles[j] == columns.Variable || roles[j] == columns.Auto && k != word) {
				free++
			}
		}
		return free == expect.Cols || err != nil && line.width >= expect.Cols
	}
	if line.width == expect.Cols && len(expect.LabelNames) == 0 {
		return line.numbers > line.words
	}
	// A word among the numbers may be a label, or a bad value beside a label that is a number.
	return !line.broken && (line.width-line.words == expect.Cols || line.reach-line.words == expect.Cols) ||
		line.numbers == line.width && line.width == expect.Cols+len(expect.LabelNames)
}

// atRow starts at the first line that is a row of data.
func (o *opening) atRow(ctx context.Context, at spot, line, above shape) (source.Reader, error) {
	o.dialect, o.width, o.need = line.dialect, line.width, line.width
	if line.width-line.words > o.opts.Expect.Cols {
		o.need = line.reach
	}
	if last := len(o.held) - 1; last >= 0 && o.opts.Header != options.HeaderNo && above.numbers+above.lists == 0 && !isComment(above.text) {
		if header := o.recordAt(o.held[last], o.dialect); header.filled >= o.need-1 && header.reach <= o.width && (header.filled > 1 || o.width == 1) {
			named := o.held[last]
			o.held, o.at, o.line = o.held[:last], at.from, at.line
			return o.belowHeader(ctx, named, o.dialect)
		}
	}
	row := o.recordAt(at, o.dialect)
	first := row
	if o.held != nil {
		first = o.recordAt(o.held[0], o.dialect)
	}
	return o.begin(ctx, layout{body: []record{row}}, first, line.lists > 0)
}

// belowHeader waits for the first row, which shows which of the other columns hold text.
func (o *opening) belowHeader(ctx context.Context, at spot, d dialect) (source.Reader, error) {
	var first spot
	for skipped := 0; skipped <= o.opts.SkipAfterHeader; skipped += one(!isComment(o.head.Text[first.from:])) {
		var found bool
		var err error
		if first, found, err = o.next(ctx); !found {
			return nil, err
		}
	}
	header, _ := o.bare(o.recordAt(at, d), d)
	l := layout{header: &header, body: []record{o.recordAt(first, d)}}
	// R writes no name for the column of row names, which it puts in quotes. One long row
	// is little evidence of that, so the model's rows had such names too, or there is no other label.
	if row := l.body[0]; row.reach == header.width+1 && header.filled == header.width {
		named := row.text[0] == '"' || o.isWord(d.cellOf(row, 0))
		l.short = named && (slices.Contains(o.opts.Expect.LabelNames, "") || header.width == o.opts.Expect.Cols)
	}
	o.dialect, o.width, o.need = d, header.width+one(l.short), header.reach+one(l.short)
	for _, title := range o.held {
		o.records = append(o.records, o.recordAt(title, d))
	}
	o.noteSkipped(len(o.held))
	return o.begin(ctx, l, l.body[0], o.shapeOf(first).lists > 0)
}

// begin plans by the one row of a layout, and starts reading at first.
func (o *opening) begin(ctx context.Context, l layout, first record, lists bool) (source.Reader, error) {
	if o.width > MaxColumns {
		return nil, o.tooWide(first.line)
	}
	o.planBytes = o.planning(len(o.head.Text), 2, len(l.body[0].text), o.width)
	if err := o.head.Check(ctx, o.planBytes); err != nil {
		return nil, err
	}
	if o.live, o.records = &first, l.body; lists {
		if l.header != nil {
			o.records = []record{*l.header, l.body[0]}
		}
		if r, err := o.openLists(ctx); r != nil || err != nil {
			return r, err
		}
	}
	names, roles, err := o.rolesOf(l)
	if err != nil {
		return nil, err
	}
	if !o.fits(l.body[0]) {
		l.body = []record{o.standIn(roles, first.line)}
	}
	o.settleRoles(names, roles, l.body[0])
	p, err := o.makePlan(ctx, l, names, roles)
	if err != nil {
		return nil, err
	}
	if l.header == nil && len(p.schema.LabelNames) == len(o.opts.Expect.LabelNames) && p.schema.LabelNames != nil {
		p.schema.LabelNames = o.opts.Expect.LabelNames
		if len(o.opts.ID) == 0 {
			p.schema.ID = o.opts.Expect.ID
		}
	}
	return asReader(o.start(ctx, p, l))
}

// settleRoles leaves no role to a cell of the first row that may be a gap or a stray word.
func (o *opening) settleRoles(names []string, roles []columns.Role, row record) {
	free := 0
	for _, role := range roles[:o.need] {
		free += one(role <= columns.Variable)
	}
	// Without a header, a word in a row that has no cell to spare may be the model's label.
	all := free == o.opts.Expect.Cols && (names != nil || len(o.opts.Expect.LabelNames) == 0 || o.opts.Selects())
	for j, cell := range o.cells(row) {
		if j >= o.need {
			break
		}
		switch k, _ := o.classify(cell.text); {
		case roles[j] == columns.Spare && k == absent && names != nil:
			roles[j] = columns.Label
		case roles[j] == columns.Auto && (all || k == absent && (names == nil || names[j] != "")):
			roles[j] = columns.Variable
		}
	}
}
