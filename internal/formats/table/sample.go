// Package table reads and writes tables in text: CSV and its relatives, word
// vectors, triplets and lists of titles.
//
// The start of the input is a sample from which the separator, the header and
// the kind of each column are settled. The whole input is then parsed in
// parallel by that plan, and a cell that contradicts it is an error.
package table

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// MaxColumns is the most cells that a row of text may have.
const MaxColumns = 1 << 22

const (
	sampleLines = 32
	// openQuoteBytes is how far the close of a quote in the first rows is looked for.
	openQuoteBytes = 16 << 20
)

// sampleSizes are the sizes at which a sample is large enough: the longer the
// lines, the fewer it waits for.
var sampleSizes = []sampleSize{{chunk.SampleBytes, sampleLines}, {2 << 20, 7}, {32 << 20, 2}, {source.MaxLine, 1}}

type sampleSize struct{ bytes, lines int }

// sample is the start of an input, and what has been learnt from it.
type sample struct {
	source.Sequential
	notation
	dialect
	in   source.Input
	opts options.Read

	head   chunk.Head // the text that has been read, less the lines skipped
	offset int64      // of head in the input

	records   []record  // those of head that are not blank, with their true lines
	width     int       // the cells in a row of data
	need      int       // of which the rest are empty in every row
	tallied   string    // a row of unassigned reads that was skipped
	declared  *Declared // nil if the layout is to be guessed
	planBytes float64   // what has been checked for planning
	promise   int       // the rows that the file says it has, or 0
	live      *record   // the first row of a live stream, or nil
}

// readSample reads the start of the input and splits it. A dialect without a
// separator is guessed.
func readSample(ctx context.Context, in source.Input, opts options.Read, d dialect) (*sample, error) {
	s, err := newSample(in, opts, d)
	if err != nil {
		return nil, err
	}
	return s, s.read(ctx)
}

// newSample returns a sample of which nothing has been read.
func newSample(in source.Input, opts options.Read, d dialect) (*sample, error) {
	in, err := in.Text(opts.Encoding)
	if err != nil {
		return nil, err
	}
	s := &sample{in: in, opts: opts, dialect: d}
	s.head = chunk.Head{Input: in, Line: 1, Enough: s.enough, Need: s.bound, Marks: cmp.Or(d.sep, ",;:|\t "+opts.Delimiter[:min(1, len(opts.Delimiter))])}
	return s, s.readOptions()
}

func (s *sample) read(ctx context.Context) error {
	if err := s.skipLines(ctx); err != nil {
		return err
	}
	if err := s.head.Fill(ctx); err != nil {
		return err
	}
	if first, _ := chunk.Line(s.head.Text); bytes.IndexByte(first[:min(len(first), 4)], 0) >= 0 {
		return s.errorAt(s.head.Line, "%w", source.CheckText(first))
	}
	if sep, length := toldSeparator(s.head.Text); length > 0 && !s.sheet {
		if s.sep == "" {
			s.dialect = separatedBy(sep)
		}
		s.drop(length, 1)
	}
	return nil
}

func (s *sample) readOptions() error {
	opts := &s.opts
	switch opts.Decimal {
	case "", ".", ",":
	case "point", "dot":
		opts.Decimal = "."
	case "comma":
		opts.Decimal = ","
	default:
		return matrix.OptionErrorf("Decimal", "it is . or , and not %q", opts.Decimal)
	}
	switch mark := opts.Thousands; {
	case mark == "":
		s.thousands = groupMarks
	case mark == "none":
	case mark == "space" || mark == " ":
		s.thousands = groupMarks[slices.Index(groupMarks, " "):]
	case mark == opts.Decimal:
		return matrix.OptionErrorf("Decimal", "it and Options.Thousands cannot both be %q", mark)
	case utf8.RuneCountInString(mark) > 1 || strings.ContainsAny(mark, "0123456789eE+-"):
		return matrix.OptionErrorf("Thousands", "it is one mark, space or none, and not %q", mark)
	default:
		s.thousands = []string{mark}
	}
	if opts.Decimal == "" {
		opts.Decimal = map[string]string{",": ".", ".": ","}[opts.Thousands]
	}
	for _, text := range opts.NA {
		text = strings.TrimSpace(text)
		s.naWords = append(s.naWords, text)
		if value, verdict := new(notation).value([]byte(text), style{point: true, comma: true}); verdict == fine {
			s.naValues = append(s.naValues, value)
		}
	}
	if opts.Delimiter == "" || s.sep != "" {
		return nil
	}
	sep, err := parseSeparator(opts.Delimiter)
	s.dialect = separatedBy(sep)
	return err
}

// drop removes n bytes, which hold so many lines, from the start of the head.
func (s *sample) drop(n, lines int) {
	s.head.Text = s.head.Text[n:]
	s.offset += int64(n)
	s.head.Line += lines
}

// skipLines carries out Options.Skip. Lines above a table need not follow its rules
// of quoting, so only a sheet's are read as records.
func (s *sample) skipLines(ctx context.Context) error {
	d := dialect{sep: ","}
	if s.sheet {
		d = s.dialect
	}
	for tried := false; s.head.Line <= s.opts.Skip; tried = true {
		if s.head.Whole && tried {
			return s.in.Errorf("Options.Skip %d leaves nothing to read", s.opts.Skip)
		}
		if !s.head.Whole {
			if err := s.head.Grow(ctx); err != nil {
				return err
			}
		}
		c := cursor{dialect: d, text: s.head.Text[:d.cut(s.head.Text, s.head.Whole)]}
		for c.at < len(c.text) && s.head.Line+c.lines <= s.opts.Skip {
			c.record()
		}
		s.drop(c.at, c.lines)
	}
	return nil
}

func (s *sample) enough(size, lines int) bool {
	lines -= s.opts.SkipAfterHeader + s.opts.SkipFooter
	return slices.ContainsFunc(sampleSizes, func(least sampleSize) bool { return size >= least.bytes && lines >= least.lines })
}

// split settles the dialect and the width, and lists the records.
func (s *sample) split(ctx context.Context) error {
	if err := s.checkWidth(); err != nil {
		return err
	}
	// Trying a dialect copies a cell that has quotes in it.
	if err := s.head.Check(ctx, float64(len(s.head.Text))*float64(one(bytes.Contains(s.head.Text, []byte(`""`)) || bytes.Contains(s.head.Text, []byte(`\"`))))); err != nil {
		return err
	}
	var t trial
	if s.sep == "" {
		t = s.guessDialect()
	} else {
		t = s.tryOnHead(s.dialect)
	}
	s.dialect, s.width = t.dialect, t.width
	if s.settleEscape(); s.escape != t.escape {
		s.width = s.tryOnHead(s.dialect).width
	}
	c := cursor{dialect: s.dialect, text: s.head.Text[:s.cut(s.head.Text, s.head.Whole)]}
	if !s.head.Whole && chunk.CountLineEnds(c.text) < sampleLines && chunk.CountLineEnds(s.head.Text[len(c.text):]) > 1 {
		// A quote near the start is still open.
		if len(s.head.Text) >= openQuoteBytes {
			return s.errorAt(s.head.Line+chunk.CountLineEnds(c.text), "%w", errQuote)
		}
		if err := s.head.Grow(ctx); err != nil {
			return err
		}
		return s.split(ctx)
	}
	lines := chunk.CountLineEnds(c.text) + 1
	s.planBytes = s.planning(len(c.text), lines, chunk.Longest(c.text), min(s.width, MaxColumns))
	if err := s.head.Check(ctx, s.planBytes); err != nil {
		return err
	}
	s.records = make([]record, 0, lines)
	for c.at < len(c.text) {
		r := c.record()
		r.line += s.head.Line
		if c.err != nil {
			return s.errorAt(r.line, "%w", r.quoteError())
		}
		if r.width > MaxColumns {
			return s.tooWide(r.line)
		}
		if name := s.tally(r.text); name != "" {
			s.tallied = name
		} else if !r.blank() {
			s.records = append(s.records, r)
		}
	}
	if len(s.records) > 0 && len(s.records) <= s.opts.SkipFooter {
		return s.in.Errorf("Options.SkipFooter %d leaves nothing to read", s.opts.SkipFooter)
	}
	s.records = s.records[:max(0, len(s.records)-s.opts.SkipFooter)]
	for _, r := range s.records {
		if r.width == s.width {
			s.need = max(s.need, r.reach)
		}
	}
	if s.need == 0 {
		return s.in.Errorf("there is no data: it is empty, or holds only blank lines and comments")
	}
	return nil
}

// checkWidth refuses a row of far too many cells before time is spent on it.
func (s *sample) checkWidth() error {
	for n, rest := s.head.Line, s.head.Text; len(rest) > MaxColumns; n++ {
		var line []byte
		line, rest = chunk.Line(rest)
		for _, sep := range separators {
			if len(line) > MaxColumns && bytes.Count(line, []byte(sep)) > 2*MaxColumns {
				return s.tooWide(n)
			}
		}
	}
	return nil
}

func (s *sample) tooWide(line int) error {
	return s.errorAt(line, "the row has more than the limit of %d columns", MaxColumns)
}

// fits reports whether a record has the width of a row of data.
func (s *sample) fits(r record) bool { return r.width >= s.need && r.reach <= s.width }

// from returns the input from the start of a record on.
func (s *sample) from(ctx context.Context, r record) (io.Reader, error) {
	return s.head.From(ctx, s.offset, cap(s.head.Text)-cap(r.text))
}

// lineName returns "line 7", or "row 7" in a sheet.
func (d dialect) lineName(line int) string {
	if d.sheet {
		return fmt.Sprintf("row %d", line)
	}
	return fmt.Sprintf("line %d", line)
}

func (s *sample) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s, %s: %w", s.in.Name, s.lineName(line), fmt.Errorf(format, args...))
}

// excerpt quotes the start of a record for a message.
func (s *sample) excerpt(r record) string {
	return quote(bytes.TrimRight(r.text, "\r\n"+s.sep))
}

// quote returns users' text as it goes in a message.
func quote[T string | []byte](text T) string {
	const shown = 40
	if utf8.RuneCountInString(string(text[:min(len(text), utf8.UTFMax*shown+1)])) > shown {
		return fmt.Sprintf("%.*q…", shown, text)
	}
	return fmt.Sprintf("%q", text)
}
