package table

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// readList reads a cell such as [1,2.5,3], which is how pgvector writes a vector and
// Python a list, into dst as far as that has room. It returns the list's length.
func readList(dst []float64, cell []byte) (n int, err error) {
	if len(cell) < 2 || cell[0] != '[' || cell[len(cell)-1] != ']' {
		return 0, fmt.Errorf("%s is not a list of numbers in brackets", quote(cell))
	}
	for rest, more := cell[1:len(cell)-1], len(cell) > 2; more; n++ {
		if count, end := number.Fields(dst[min(n, len(dst)):], rest, ',', '.'); count > 0 && rest[end] == ',' {
			n, rest = n+count, rest[end+1:]
		}
		var text []byte
		text, rest, more = bytes.Cut(rest, []byte{','})
		text = bytes.TrimSpace(text)
		value, ok := number.Parse(text)
		if missingWords[string(text)] {
			value = math.NaN()
		} else if !ok {
			return n, fmt.Errorf("value %d of the list, %s, is not a number", n+1, quote(text))
		}
		if n < len(dst) {
			dst[n] = value
		}
	}
	return n, nil
}

// listLength returns 0 for a cell that is no list of numbers.
func listLength(cell []byte) int {
	if len(cell) == 0 || cell[0] != '[' {
		return 0
	}
	n, err := readList(nil, cell)
	return n * one(err == nil)
}

// readList reads the cell that holds a row's variables.
func (p *plan) readList(values []float64, j int, cell []byte) *fault {
	if p.missing(cell) || string(cell) == "[]" {
		setMissing(values)
		return nil
	}
	n, err := readList(values, cell)
	switch {
	case err != nil:
		return &fault{column: j, problem: err.Error()}
	case n != len(values):
		return &fault{column: j, problem: fmt.Sprintf("the list has %s, but the first has %d", run.Counted(n, "value"), len(values))}
	}
	return nil
}

// listColumns returns the length of the first list in each column whose cells are
// mostly lists, and the first record that has one. The lengths are nil if none is.
func (s *sample) listColumns() (lengths []int, first int) {
	if s.words || s.declared != nil || !bytes.Contains(s.head.Text, []byte{'['}) {
		return nil, 0
	}
	lengths, lead, starts := make([]int, s.width), make([]int, s.width), make([]int, s.width)
	for i, r := range s.records {
		for j, cell := range s.cells(r) {
			if !s.fits(r) || j >= s.width {
				break
			}
			if lengths[j] == 0 {
				lengths[j], starts[j] = listLength(cell.text), i
			}
			if lengths[j] > 0 && !s.missing(cell.text) {
				lead[j] += 2*one(cell.text[0] == '[') - 1
			}
		}
	}
	first = len(s.records)
	for j := range lengths {
		if lengths[j] *= one(lead[j] > 0); lengths[j] > 0 {
			first = min(first, starts[j])
		}
	}
	if first == len(s.records) {
		return nil, 0
	}
	return lengths, first
}

// listLayout takes as the header the last record above the lists that has a word over one.
func (s *sample) listLayout(lengths []int, first int) (layout, error) {
	told := s.opts.Header == options.HeaderYes || s.opts.SkipAfterHeader > 0
	j := slices.IndexFunc(lengths, func(n int) bool { return n > 0 })
	for ; first > 0 && s.fits(s.records[first-1]); first-- {
		if cell := s.cellOf(s.records[first-1], j); !s.missing(cell) && cell[0] != '[' && s.opts.Header != options.HeaderNo {
			return s.below(max(0, first-1-s.opts.SkipAfterHeader))
		}
	}
	if told {
		return s.below(max(0, first-1))
	}
	s.noteSkipped(first)
	return layout{body: s.records[first:]}, nil
}

// openLists reads a table whose variables are the lists in one column. It returns
// nil for any other, and so for one whose lists are a detail beside as many
// columns of numbers, as the two ends of an interval are.
func (s *sample) openLists(ctx context.Context) (source.Reader, error) {
	lengths, first := s.listColumns()
	switch {
	case lengths == nil && s.opts.Field != "":
		return nil, s.in.Errorf("Options.Field names a column of lists such as [1,2,3], and the first rows have none")
	case lengths == nil || s.opts.Field == "" && s.opts.Expect.Names != nil && !slices.Contains(lengths, s.opts.Expect.Cols):
		return nil, nil
	}
	remarks := s.Log
	l, typed, err := s.listTable(ctx, lengths, first)
	if err != nil && s.opts.Field != "" {
		return nil, err
	} else if err != nil { // it may be a table of another kind
		s.Log = remarks
		return nil, nil //nolint:nilerr // the usual reading has its own say
	}
	rivals, chosen := s.preferLists(typed, lengths)
	if !chosen {
		s.Log = remarks
		return nil, nil
	}
	roles, err := columns.Assign(s.opts, typed)
	if err != nil {
		return nil, s.in.Errorf("%w", err)
	}
	p := s.listPlan(l, roles, lengths[roles.Vector])
	if rivals != nil && s.opts.Field == "" && s.opts.Expect.Cols == 0 {
		s.Add(matrix.Decision.Remark("numbers-as-labels", "%s: the lists in %s are the variables, so the numbers in %s are labels; Options.Columns chooses those instead",
			s.in.Name, p.list([]int{roles.Vector}), p.list(rivals)))
	}
	return asReader(s.start(ctx, p, l))
}

// listTable returns the layout of a table that has lists, and what its columns hold.
func (s *sample) listTable(ctx context.Context, lengths []int, first int) (layout, []columns.Column, error) {
	l, err := s.listLayout(lengths, first)
	if err != nil {
		return l, nil, err
	}
	names, err := s.namesOf(l)
	if err != nil {
		return l, nil, err
	}
	surveys, err := s.surveyRows(ctx, l.body)
	if err != nil {
		return l, nil, err
	}
	typed := make([]columns.Column, s.width)
	for j := range typed {
		if names != nil {
			typed[j].Name = names[j]
		}
		switch v := &surveys[j]; {
		case lengths[j] > 0:
			typed[j].Kind = columns.Vector
		case v.numbers > 0 && v.holdsNumbers():
			typed[j].Kind = columns.Number
		case j >= s.need && typed[j].Name == "": // after a separator that ends each line
			return l, typed[:j], nil
		default:
			typed[j].Kind = columns.Text
		}
	}
	return l, typed, nil
}

// preferLists reports whether lists are the variables, and which plain columns could
// have been. It makes text of the lists that are too short for that.
func (s *sample) preferLists(typed []columns.Column, lengths []int) (rivals []int, chosen bool) {
	names := make([]string, len(typed))
	for j, c := range typed {
		names[j] = c.Name
	}
	roles, err := columns.Roles(s.opts, names, len(typed))
	if err != nil || s.opts.Field != "" {
		return nil, true // Assign has the error
	}
	columns.SetAside(s.opts, typed, roles)
	for j, c := range typed {
		if c.Kind == columns.Number && roles[j] <= columns.Variable {
			rivals = append(rivals, j)
		}
	}
	for j, c := range typed {
		switch n := lengths[j]; {
		case c.Kind != columns.Vector:
		case roles[j] <= columns.Variable && (len(rivals) < 2 || n > len(rivals) || n == s.opts.Expect.Cols && s.opts.Expect.Names == nil):
			chosen = true
		default:
			typed[j].Kind = columns.Text
		}
	}
	return rivals, chosen
}

// listPlan gives each column its use. A label's type is that of its first cells.
func (s *sample) listPlan(l layout, roles columns.Plan, length int) *plan {
	p := &plan{notation: s.notation, dialect: s.dialect, columns: make([]column, s.width), need: s.need, weight: roles.Weight}
	if l.header != nil {
		p.names = roles.Names
	}
	p.schema = matrix.Schema{
		Cols: length, LabelNames: columns.Pick(roles.Names, roles.Labels), ID: roles.ID, Places: roles.Places(),
		Layout: matrix.Layout{Form: matrix.FormCell, List: roles.Names[roles.Vector]},
	}
	p.columns[roles.Vector].use, p.lists = list, []int{roles.Vector}
	if p.weight >= 0 {
		p.columns[p.weight] = column{use: weight, style: style{point: true, dotMeans: decimal}}
	}
	types := make([]LabelSurvey, s.width)
	for _, r := range l.body {
		for j, cell := range s.cells(r) {
			if j < s.width && len(cell.text) > 0 && s.fits(r) {
				types[j].Add(string(cell.text), cell.quoted)
			}
		}
	}
	for _, j := range roles.Labels {
		if p.columns[j].use = label; p.names != nil || len(roles.Labels) == 1 {
			SetType(&p.schema.Layout, roles.Names[j], types[j].Type())
		}
	}
	if roles.Skipped != nil {
		s.Add(matrix.Decision.Remark("columns-left-out", "%s: left out the other lists, in %s; Options.ID keeps one as a label", s.in.Name, p.list(roles.Skipped)))
	}
	return p
}

// checkSpelled looks for vectors in another notation among the labels that nobody asked for.
func (s *sample) checkSpelled(p *plan, l layout) error {
	if len(l.body) == 0 || !bytes.ContainsAny(l.body[0].text, "[{") {
		return nil
	}
	roles, err := columns.Roles(s.opts, p.names, len(p.columns))
	if err != nil {
		return err
	}
	for j, cell := range s.cells(l.body[0]) {
		if j < len(roles) && roles[j] == columns.Auto && p.columns[j].use == label {
			if err := columns.CheckSpelled(s.opts, p.names, j, columns.SpelledLength(string(cell.text)), len(p.variables)); err != nil {
				return err
			}
		}
	}
	return nil
}

// listBytes returns the size of the rows of a chunk. An empty cell stands for a
// whole row of missing values.
func (p *plan) listBytes(text []byte) float64 {
	return 1.25*float64(chunk.CountLineEnds(text)+1)*float64(8+8*p.schema.Cols+24*len(p.schema.LabelNames)) + 2.25*float64(len(text))
}
