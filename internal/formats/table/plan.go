package table

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// use is what becomes of a column.
type use uint8

const (
	ignored use = iota
	vacant      // empty so far; a number in it would be lost, and is an error
	variable
	weight
	label
	list // all the variables
)

// column is the plan for one column of the file.
type column struct {
	style   style
	use     use
	mark    byte   // the decimal mark with which its plain numbers can be scanned in runs, or 0
	lenient bool   // a label that nobody asked for, whose bad bytes are replaced
	watched bool   // a label that may turn out to mark missing numbers
	run     int32  // the variables from this one on that share its mark
	words   *words // those in the sample, or nil
}

// plan says how to parse every row.
type plan struct {
	notation
	dialect
	columns                []column
	need                   int      // the cells that a row must have
	names                  []string // of the file's columns, or nil
	variables              []int    // the column of each variable
	lists                  []int    // the one column that holds them all instead, or nil
	weight                 int      // the column of the weights, or -1
	mixed                  []int    // the columns in which the sample has both numbers and words, or numbers with units
	footerLine, footerRows int      // of what may be notes below the table
	comments               bool     // a row that starts as a comment is one, even if it would parse
	triplets               bool     // the columns were chosen by Options.Triplets
	live                   *live    // nil unless the stream is
	takesWords             bool     // columns of words may be variables
	schema                 matrix.Schema
}

// labels returns the columns that are read as text.
func (p *plan) labels() []int {
	return slices.DeleteFunc(columns.Count(len(p.columns)), func(j int) bool { return p.columns[j].use != label })
}

// namesOf returns a name for each column, or nil if there is no header.
func (s *sample) namesOf(l layout) ([]string, error) {
	if l.header == nil {
		return s.answerNames(), nil
	}
	names := make([]string, s.width)
	for j, cell := range s.cells(*l.header) {
		if err := source.CheckText(cell.text); err != nil {
			return nil, s.errorAt(l.header.line, "%w", err)
		}
		if j += one(l.short); j < s.width {
			names[j] = string(s.unguard(cell.text))
		}
	}
	return names, nil
}

// makePlan gives each column its use.
func (s *sample) makePlan(ctx context.Context, l layout, names []string, roles []columns.Role) (*plan, error) {
	p := &plan{notation: s.notation, dialect: s.dialect, columns: make([]column, s.width), need: s.need, names: names, weight: -1}
	surveys, err := s.surveyRows(ctx, l.body)
	if err != nil {
		return nil, err
	}
	commented := 0
	for _, r := range l.body {
		commented += one(isComment(r.text) && s.fits(r))
	}
	p.comments = !s.words && !s.sheet && 2*commented < len(l.body)
	var unsettled, empty, unused []int
	for j := range s.need {
		if surveys[j].empty() && roles[j] == columns.Auto && (names == nil || names[j] != "") {
			unsettled = append(unsettled, j)
		}
	}
	if err := s.surveyRest(ctx, l.body[0], surveys, unsettled); err != nil {
		return nil, err
	}
	s.undress(surveys)
	if err := columns.Categorize(s.opts, names, roles, func(j int) bool { return surveys[j].words != nil }); err != nil {
		return nil, s.in.Errorf("%w", err)
	}
	aside := s.setAside(names, surveys, roles, l.body)
	for j := range surveys {
		if v := &surveys[j]; roles[j] == columns.Auto && v.words != nil && (v.holdsNumbers() || v.words.isDressed() || v.undecided()) {
			p.mixed, p.columns[j].words = append(p.mixed, j), v.words
		}
	}
	first := slices.IndexFunc(surveys, func(v survey) bool { return !v.empty() })
	var file habits
	for j := range p.columns {
		c, v := &p.columns[j], &surveys[j]
		index := names != nil && (columns.IsIndex(names[j]) || j == first && names[j] == "" && (j == 0 || names[j-1] == ""))
		if err := s.assign(p, j, v, roles[j], index); err != nil {
			return nil, err
		}
		if c.use == vacant && j < s.need {
			empty = append(empty, j)
		}
		if roles[j] == columns.Spare && c.use != label && len(s.opts.Columns) == 0 {
			unused = append(unused, j)
		}
		if c.use == variable || c.use == weight {
			file.point = file.point || v.point.sure > v.comma.sure
			file.comma = file.comma || v.comma.sure > v.point.sure
		}
	}
	if len(empty) > 0 {
		s.Add(matrix.Decision.Remark("columns-left-out", "%s: left out %s with no values: %s", s.in.Name, run.Counted(len(empty), "column"), p.list(empty)))
	}
	if len(unused) > 0 {
		s.Add(matrix.Note.Remark("columns-unused", "%s: left out %s that the model does not use: %s; Options.ID keeps one as a label", s.in.Name, run.Counted(len(unused), "column"), p.list(unused)))
	}
	s.setStyles(p, surveys, file)
	p.schema.Answers, p.takesWords = columns.Answers(s.opts, names, s.width, p.labels(), aside), columns.TakesWords(s.opts)
	if err := s.describe(p, l); err != nil {
		return nil, err
	}
	s.findFooter(p, l.body)
	if aside != nil {
		s.Add(columns.AsideRemarks(s.opts, s.in.Name, names, aside, p.variables)...)
	}
	return p, s.checkFirstRows(p, l.body)
}

// setAside makes labels of the identifiers, and returns them.
func (s *sample) setAside(names []string, surveys []survey, roles []columns.Role, rows []record) []int {
	all := make([]columns.Column, len(names))
	for j, name := range names {
		all[j] = columns.Column{Name: name, Kind: columns.Text}
		if v := &surveys[j]; v.numbers > 0 && v.holdsNumbers() {
			all[j].Kind = columns.Number
		}
		if all[j].Kind == columns.Number && columns.NeedsValues(name) {
			for _, row := range rows[:min(len(rows), columns.CounterRows)] {
				if k, value := s.classify(s.cellOf(row, j)); k == numeral {
					all[j].First = append(all[j].First, value)
				}
			}
		}
	}
	if j := slices.IndexFunc(surveys[:len(names)], func(v survey) bool { return !v.holdsNumbers() }); j >= 0 {
		for _, row := range rows[:min(len(rows), columns.NamingRows)] {
			all[j].Cells = append(all[j].Cells, string(s.cellOf(row, j)))
		}
	}
	if s.isSymmetric(all, rows) {
		return nil
	}
	return columns.SetAside(s.opts, all, roles)
}

// isSymmetric reports whether the numbers make a symmetric matrix, as covariances
// do. No column then identifies the rows, whatever it is called.
func (s *sample) isSymmetric(all []columns.Column, rows []record) bool {
	numbers := slices.DeleteFunc(columns.Count(len(all)), func(j int) bool { return all[j].Kind != columns.Number })
	if len(rows) < 3 || len(rows) > len(numbers) || s.head.Whole && len(rows) < len(numbers) {
		return false
	}
	for i, row := range rows[:min(len(rows), columns.CounterRows)] {
		for j := range i {
			if !bytes.Equal(s.cellOf(row, numbers[j]), s.cellOf(rows[j], numbers[i])) {
				return false
			}
		}
	}
	return true
}

// checkFirstRows only warns if there is no header, as a plain matrix is read as just that.
func (s *sample) checkFirstRows(p *plan, rows []record) error {
	read := map[int][]float64{} // the first variables of each row, as far as they were asked for
	err := columns.CheckFirstRows(s.opts, s.in.Name, append([]string{}, p.names...), p.variables, len(rows), func(i, v int) float64 {
		if v >= len(read[i]) {
			read[i] = p.firstValues(rows[i], min(16*(v+1), len(p.variables)))
		}
		return read[i][v]
	})
	if err != nil && p.names == nil {
		s.Add(matrix.Warning.Remark("identifier-as-variable", "%s", err))
		return nil
	}
	return err
}

// firstValues returns the first n variables of a record. One that is no number is NaN.
func (p *plan) firstValues(r record, n int) []float64 {
	values, v := slices.Repeat([]float64{math.NaN()}, n), 0
	for j, cell := range p.cells(r) {
		if v == n {
			break
		} else if j != p.variables[v] {
			continue
		}
		if value, verdict := p.value(cell.text, p.columns[j].style); verdict == fine {
			values[v] = value
		}
		v++
	}
	return values
}

func (s *sample) assign(p *plan, j int, v *survey, role columns.Role, index bool) error {
	c := &p.columns[j]
	switch {
	case role == columns.Excluded:
	case role == columns.Weight:
		c.use, p.weight = weight, j
	case role == columns.Variable && (j < s.need || !v.empty()):
		c.use = variable
	case role == columns.Label || index:
		c.use = label
	case role == columns.Spare:
		if !v.holdsNumbers() {
			c.use, c.lenient = label, true
		}
	case v.empty() && p.names == nil && j < s.need && s.need == s.opts.Expect.Cols:
		c.use = variable // the model needs it, so these are missing values
	case v.empty():
		c.use = vacant
	case v.holdsNumbers():
		c.use = variable
	case v.words.isDressed():
		f := p.dressedFault(j, v.words.example)
		return ask(s.place(p, v.words.line, j), f.problem, f.readings...)
	case v.undecided():
		// Most rows would have a gap, so Options.NA alone is no cure.
		return ask(s.in.Name, fmt.Sprintf("column %s has %s among %s such as %s, which Options.NA can make gaps", p.name(j), run.Counted(int(v.numbers), "number"), run.Counted(v.words.count, "word"), quote(v.words.distinct[0])), p.asideReadings(j)...)
	default:
		c.use, c.watched = label, v.numbers == 0 && len(v.words.distinct) <= 2
		if int(v.numbers) > v.words.count/4 {
			s.Add(matrix.Decision.Remark("numbers-as-labels", "%s: column %s has %s among %s such as %s, and is read as labels; Options.NA names words that mean no value",
				s.in.Name, p.name(j), run.Counted(int(v.numbers), "number"), run.Counted(v.words.count, "word"), quote(v.words.distinct[0])))
		}
	}
	return nil
}

func (s *sample) setStyles(p *plan, surveys []survey, file habits) {
	var affixed, grouped []int
	for j := range p.columns {
		c, v := &p.columns[j], &surveys[j]
		if c.use != variable && c.use != weight {
			continue
		}
		c.style = s.styleOf(v, file)
		if c.style.affix = v.affix; v.affix != nil {
			affixed = append(affixed, j)
		}
		if v.point.grouped || v.comma.grouped || v.comma.doubtful && c.style.commaMeans == thousands {
			grouped = append(grouped, j)
		}
		switch {
		case c.use == weight || v.affix != nil || len(s.sep) > 1 || s.sep[0] >= utf8.RuneSelf:
		case c.style.dotMeans == decimal:
			c.mark = '.'
		case c.style.commaMeans == decimal && s.sep != ",":
			c.mark = ','
		}
	}
	for j := len(p.columns) - 1; j >= 0; j-- {
		if c := &p.columns[j]; c.mark != 0 {
			if c.run = 1; j+1 < len(p.columns) && p.columns[j+1].mark == c.mark {
				c.run += p.columns[j+1].run
			}
		}
	}
	if len(grouped) > 0 {
		s.Add(matrix.Note.Remark("thousands-separators", "%s: read thousands separators in %s", s.in.Name, p.list(grouped)))
	}
	if len(affixed) > 0 {
		s.Add(signsDropped(s.in.Name, p.list(affixed)))
	}
}

// describe fills in the schema.
func (s *sample) describe(p *plan, l layout) error {
	seen, id := make(map[string]int, len(p.names)), columns.ID(s.opts, p.names, len(p.columns))
	p.variables, p.schema.Names = make([]int, 0, len(p.columns)), slices.Grow(p.schema.Names, len(p.names))
	places := &matrix.Places{Names: p.names}
	for j, c := range p.columns {
		name := ""
		if p.names != nil {
			name = p.names[j]
		}
		switch c.use {
		case label:
			if j == id {
				p.schema.ID = len(p.schema.LabelNames)
			}
			p.schema.LabelNames, places.Labels = append(p.schema.LabelNames, name), append(places.Labels, j)
		case variable:
			p.variables = append(p.variables, j)
			if p.names == nil {
				continue
			}
			if name == "" {
				name = "V" + strconv.Itoa(j+1)
			}
			// Transposed, the names become labels, which may repeat.
			if other, ok := seen[name]; ok && !s.opts.Transpose {
				return s.errorAt(l.header.line, "columns %d and %d are both named %s; rename one, leave one out with Options.Exclude %s, or drop the names with Options.Skip %d Options.Header no",
					other+1, j+1, quote(name), columns.Spell(p.names, []int{j}), l.body[0].line-1)
			}
			seen[name] = j
			p.schema.Names = append(p.schema.Names, name)
		}
	}
	places.Variables, p.schema.Places = p.variables, places
	if err := s.checkSpelled(p, l); err != nil {
		return s.in.Errorf("%w", err)
	}
	if p.schema.Cols = len(p.variables); p.schema.Cols > 0 || len(s.opts.Triplets) > 0 || p.takesWords && p.schema.LabelNames != nil {
		return nil
	}
	row := l.body[0]
	if err := source.CheckText(row.text); err != nil {
		return s.errorAt(row.line, "%w", err)
	}
	hint := columns.WordsHint(s.opts, p.schema.Answers)
	if s.sheet {
		return s.in.Errorf("no column holds numbers; %s is %s; Options.Sheet chooses another sheet%s", s.lineName(row.line), s.excerpt(row), hint)
	}
	return s.in.Errorf("no column holds numbers; %s is %s, read as %s (%s); if that is wrong, use Options.Delimiter, Options.Skip or Options.Format%s",
		s.lineName(row.line), s.excerpt(row), run.Counted(row.width, "cell"), s.description(), hint)
}
