package table

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// layout says where in the sample the table starts.
type layout struct {
	header *record  // nil if there is none
	short  bool     // the header has no cell for the first column, as R writes it
	body   []record // the rows of data
}

// profile counts what a record has in the columns that hold numbers.
type profile struct {
	numbers, words int
	unnamed        int // empty cells, the table's first column aside
}

// finder looks for the header.
type finder struct {
	*sample
	numeric  []bool // whether each column mostly holds numbers
	count    int    // of such columns
	corner   int    // the first column that holds anything
	profiles []profile
}

// findLayout tells the header from titles above it and data below it.
func (s *sample) findLayout() (layout, error) {
	f := &finder{sample: s}
	f.vote()
	at, err := f.findHeader()
	if err != nil {
		return layout{}, err
	}
	if at >= 0 {
		return s.below(at)
	}
	at = slices.IndexFunc(s.records, f.mayBeData)
	if at < 0 {
		at = slices.IndexFunc(s.records, s.fits)
	}
	if at > 0 && s.opts.Header != options.HeaderNo {
		if header, ok := f.commentHeader(s.records[at-1]); ok {
			s.noteSkipped(at - 1)
			return layout{header: &header, body: s.records[at:]}, nil
		}
		if err := f.checkTitle(s.records[at-1], s.records[at:]); err != nil {
			return layout{}, err
		}
	}
	s.noteSkipped(at)
	if s.opts.Header != options.HeaderNo {
		if err := f.doubt(s.records[at:]); err != nil {
			return layout{}, err
		}
	}
	return layout{body: s.records[at:]}, nil
}

// below returns the layout whose header is the record at that index.
func (s *sample) below(at int) (layout, error) {
	header := s.records[at]
	if bare, ok := s.uncomment(header); ok && isComment(header.text) && s.fits(bare) {
		header = bare
	}
	s.noteSkipped(at)
	l := layout{header: &header, short: s.isShort(header)}
	if rest := s.records[at+1:]; len(rest) > s.opts.SkipAfterHeader {
		l.body = rest[s.opts.SkipAfterHeader:]
	} else {
		if err := source.CheckText(header.text); err != nil {
			return l, s.errorAt(header.line, "%w", err)
		}
		return l, s.in.Errorf("there are no rows of data below the header %s", s.excerpt(header))
	}
	if !l.short && !s.fits(header) {
		return l, s.misfit(header, l.body)
	}
	if s.opts.SkipAfterHeader > 0 {
		s.Add(matrix.Note.Remark("rows-skipped", "%s: skipped %s below the header", s.in.Name, run.Counted(s.opts.SkipAfterHeader, "row")))
	}
	return l, nil
}

func (s *sample) noteSkipped(records int) {
	if records > 0 {
		s.Add(matrix.Decision.Remark("title-skipped", "%s: skipped %s above the table, starting with %s", s.in.Name, run.Counted(records, "row"), s.excerpt(s.records[0])))
	}
}

func (s *sample) isShort(r record) bool {
	return r.width == s.width-1 && r.width < s.need && r.filled == s.need-1
}

// misfit refuses a header that does not go with most of the rows. If the first rows
// go with it, the fault lies where they change.
func (s *sample) misfit(header record, rows []record) error {
	at := slices.IndexFunc(rows, func(r record) bool {
		return (!r.remark() || s.fits(r)) && (r.width < header.reach || r.reach > header.width)
	})
	if at < 0 {
		return s.errorAt(header.line, "the table that starts with %s is not as wide as the rows above it, which have %s; if it is the data, use Options.Skip %d",
			s.excerpt(header), run.Counted(s.width, "cell"), header.line-1)
	}
	row := rows[at]
	if slices.ContainsFunc(rows[:at], func(r record) bool { return !r.remark() }) {
		return s.errorAt(row.line, "the row %s has %s, but the header and the rows above it have %d; correct the rows or, if the table starts here, use Options.Skip %d",
			s.excerpt(row), run.Counted(row.width, "cell"), header.width, row.line-1)
	}
	cure := fmt.Sprintf("if it is a title, use Options.Skip %d; if the cells are split wrongly, use Options.Delimiter", header.line)
	if s.sep == "," && header.reach < s.width {
		cure += "; numbers with a decimal comma must be in quotes"
	}
	return s.errorAt(header.line, "the header %s has %s, but %s has %s; %s",
		s.excerpt(header), run.Counted(header.reach, "name"), s.lineName(row.line), run.Counted(row.width, "cell"), cure)
}

// vote finds the columns that mostly hold numbers, and profiles every record.
func (f *finder) vote() {
	lead := make([]int32, f.width) // of numbers over words
	f.numeric = make([]bool, f.width)
	f.corner = f.width
	kinds := make([]kind, 0, min(len(f.head.Text)+1, len(f.records)*f.width))
	starts := make([]int, len(f.records)+1)
	started := false
	for i, r := range f.records {
		for j, cell := range f.cells(r) {
			if j == f.width {
				break
			}
			k, _ := f.classify(cell.text)
			kinds = append(kinds, k)
		}
		starts[i+1] = len(kinds)
		row := kinds[starts[i]:]
		if started = started || f.fits(r) && slices.Contains(row, numeral); !started || !f.fits(r) {
			continue
		}
		for j, k := range row {
			switch k {
			case numeral:
				lead[j]++
				f.numeric[j] = true
			case word:
				lead[j]--
			default:
				continue
			}
			f.corner = min(f.corner, j)
		}
	}
	for j := range f.numeric {
		if f.numeric[j] = f.numeric[j] && lead[j] >= 0; f.numeric[j] {
			f.count++
		}
	}
	f.profiles = make([]profile, len(f.records))
	for i, r := range f.records {
		shift := 0
		if f.isShort(r) {
			shift = 1
		}
		for j, k := range kinds[starts[i]:starts[i+1]] {
			f.add(&f.profiles[i], j+shift, k)
		}
	}
}

func (f *finder) add(p *profile, column int, k kind) {
	switch {
	case !f.numeric[column]:
	case k == numeral:
		p.numbers++
	case k == word:
		p.words++
	case column != f.corner:
		p.unnamed++
	}
}

// firstSolid returns the index of the first record that has about as many
// numbers as rows of data do, or -1.
func (f *finder) firstSolid() int {
	var counts []int
	for i, p := range f.profiles {
		if p.numbers > 0 && f.fits(f.records[i]) {
			counts = append(counts, p.numbers)
		}
	}
	if len(counts) == 0 {
		return -1
	}
	slices.Sort(counts)
	enough := min(counts[len(counts)/2], f.count/2+1)
	for i, p := range f.profiles {
		if p.numbers >= enough && p.numbers >= p.words && f.fits(f.records[i]) {
			return i
		}
	}
	return -1
}

// namesColumns reports whether a record has words over most columns of numbers.
func (f *finder) namesColumns(i int) bool {
	r, p := f.records[i], f.profiles[i]
	switch first := string(f.cellOf(r, 0)); {
	case f.spaced() && (first == "%" || first == "//"):
		return false // a comment of MATLAB or C whose words happen to number the columns
	case f.isShort(r):
		return p.words > p.numbers && !r.remark() && f.hasRowNames(f.records[i+1:])
	case !f.fits(r) || isComment(r.text):
		return false
	case p.words <= p.numbers:
		// Only the index holds numbers, and its name is empty.
		return p == profile{} && f.count == 1 && f.numeric[0] && r.filled == f.need-1 && f.need > 1 && first == ""
	}
	return p.unnamed == 0 && (r.filled >= f.need-1 || !f.numeric[f.corner]) || r.filled > 1 && p.words+p.numbers > p.unnamed
}

// hasRowNames reports whether the first cells of the rows could be R's row
// names, which are distinct and are text or whole numbers.
func (f *finder) hasRowNames(rows []record) bool {
	seen := map[string]bool{}
	for _, r := range rows {
		text := f.cellOf(r, 0)
		if k, _ := f.classify(text); seen[string(text)] || k == numeral && bytes.ContainsAny(text, ".,") && r.text[0] != '"' {
			return false
		}
		seen[string(text)] = true
	}
	return true
}

// findHeader returns the index of the header, or -1.
func (f *finder) findHeader() (int, error) {
	if f.opts.Header == options.HeaderNo {
		if f.opts.SkipAfterHeader > 0 {
			return -1, matrix.OptionErrorf("SkipAfterHeader", "it needs a header; with Options.Header no, use Options.Skip")
		}
		return -1, nil
	}
	if at := f.findWanted(); at >= 0 {
		return at, nil
	}
	// Lists of exons make the first genes of featureCounts look like more header.
	for i, r := range f.records[:min(len(f.records), 2)] {
		if string(f.cellOf(r, 0)) == "Geneid" && string(f.cellOf(r, 1)) == "Chr" {
			return i, nil
		}
	}
	told := f.opts.Header == options.HeaderYes || f.opts.SkipAfterHeader > 0
	solid := f.firstSolid()
	if told && f.opts.Skip > 0 {
		return 0, nil
	}
	if at, settled, err := f.findAnswersHeader(told); settled {
		return at, err
	}
	if solid < 0 {
		at := max(0, slices.IndexFunc(f.records, func(r record) bool { return f.fits(r) && r.filled >= f.need-1 }))
		if r := f.records[at]; !told && f.affixOf(f.cellOf(r, r.reach-1)) != (affix{}) {
			return -1, f.askHeader(r, "has percentages or money, like the rows below")
		}
		return at, nil
	}
	last := solid - 1
	for last >= 0 && !f.namesColumns(last) {
		last--
	}
	if last < 0 {
		return f.findNumericHeader(solid, told)
	}
	first := last
	for first > 0 && f.adjacent(first-1, solid) && f.namesColumns(first-1) && !f.isShort(f.records[first-1]) && !f.records[first-1].remark() {
		first--
	}
	if first < last && f.opts.SkipAfterHeader == 0 {
		upper, lower := f.records[first], f.records[last]
		return -1, f.errorAt(lower.line, "%s has words over the columns of numbers, and so has %s; if it holds units or more of the header, use Options.SkipAfterHeader %d; if it holds the names, Options.Skip %d; if it marks missing values, Options.NA",
			f.excerpt(lower), f.lineName(upper.line), last-first, lower.line-1)
	}
	return first, f.checkShort(first)
}

// findWanted returns the first record that has all the names of the model.
func (f *finder) findWanted() int {
	wanted := f.opts.Expect.Names
	for i, r := range f.records[:min(len(f.records), sampleLines)] {
		// A row of data may happen to hold a few names that are numbers.
		if p := f.profiles[i]; len(wanted) == 0 || r.filled < len(wanted) || !f.fits(r) || i > 0 && p.numbers > 0 && p.words == 0 && len(wanted) <= 3 {
			continue
		}
		var cells []string
		for _, cell := range f.cells(r) {
			cells = append(cells, string(cell.text))
		}
		index := columns.NewIndex(cells)
		if !slices.ContainsFunc(wanted, func(name string) bool { return index.Loose(name) == nil }) {
			return i
		}
	}
	return -1
}

// adjacent reports whether record i is as near the next as rows of data are.
func (f *finder) adjacent(i, solid int) bool {
	gap := func(i int) int {
		return f.records[i+1].line - f.records[i].line - chunk.CountLineEnds(f.records[i].text)
	}
	return gap(i) <= 0 || solid+1 < len(f.records) && gap(i) <= gap(solid)
}

// checkShort guards against taking the whole part of 1,5 for a row name.
func (f *finder) checkShort(at int) error {
	header, row := f.records[at], f.records[at+1]
	if !f.isShort(header) || !f.numeric[0] || row.text[0] == '"' {
		return nil
	}
	if k, _ := f.classify(bytes.TrimSpace(row.text)); k == numeral && f.sep == "," && f.opts.Delimiter == "" {
		return f.errorAt(row.line, "%s is two cells or one number, and the header has one name; use Options.Delimiter , for two cells, or Options.Decimal , or Options.Thousands , for one number", f.excerpt(row))
	}
	// Row numbers rise, also after some rows were taken out.
	var numbers []float64
	for _, r := range f.records[at+1:] {
		_, value := f.classify(f.cellOf(r, 0))
		numbers = append(numbers, value)
	}
	if !slices.IsSorted(numbers) && f.opts.Header == options.HeaderAuto {
		return ask(f.in.Name+", "+f.lineName(header.line), "the header has one name too few",
			choice("the first column names the rows", "Options.Header yes"), choice("every column is data", "Options.Skip %d Options.Header no", header.line))
	}
	f.Add(matrix.Decision.Remark("short-header", "%s: the header has one name too few, so the first column is read as row names; if %s is a title, use Options.Skip %d", f.in.Name, f.lineName(header.line), header.line))
	return nil
}

// mayBeData reports whether a record above the first solid one is to be parsed,
// and so refused if it is faulty, rather than skipped as a title.
func (f *finder) mayBeData(r record) bool {
	var p profile
	for j, cell := range f.cells(r) {
		if j < f.width {
			k, _ := f.classify(cell.text)
			f.add(&p, j, k)
		}
	}
	switch {
	case r.remark() && (p.words > 0 || !f.fits(r) || isComment(r.text)):
		return false
	case !f.fits(r):
		return p.numbers > p.words
	case f.opts.Header == options.HeaderNo:
		return p.words == 0 || r.filled > 1 || f.need == 1
	}
	return p.words == 0 || p.numbers >= p.words && 2*r.filled > f.need
}

// uncomment returns a record without the # that starts it.
func (s *sample) uncomment(r record) (bare record, ok bool) {
	c := cursor{dialect: s.dialect, text: bytes.TrimLeft(r.text, "# \t")}
	bare = c.record()
	bare.line = r.line
	return bare, r.remark()
}

// commentHeader recognises the header that numpy.savetxt writes as a comment.
func (f *finder) commentHeader(r record) (header record, ok bool) {
	header, ok = f.uncomment(r)
	seen := map[string]bool{}
	for _, cell := range f.cells(header) {
		if k, _ := f.classify(cell.text); k == word && !bytes.HasSuffix(cell.text, []byte{':'}) {
			seen[string(cell.text)] = true
		}
	}
	return header, ok && f.fits(header) && len(seen) == f.need && (f.need > 1 || bytes.IndexByte(f.cellOf(header, 0), ' ') < 0)
}

// checkTitle looks at the line just above a table without a header, which may
// be a header that does not fit.
func (f *finder) checkTitle(title record, rows []record) error {
	if title.remark() || title.filled < 2 || title.line+1 < rows[0].line {
		return nil
	}
	if f.spaced() || f.fits(title) {
		f.Add(matrix.Decision.Remark("header-skipped", "%s: %s does not have a name for each column, so it is skipped and the columns have no names; Options.Header yes takes it as the header", f.in.Name, f.lineName(title.line)))
		return nil
	}
	return f.misfit(title, rows)
}
