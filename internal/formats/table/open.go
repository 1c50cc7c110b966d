package table

import (
	"context"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
)

// Open reads a table in text, whatever separates its cells. It also recognises
// word vectors, and reads triplets if the options name their columns.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	return open(ctx, in, opts, dialect{})
}

var sheetRows = dialect{sep: ",", quotes: true, escape: doubled, sheet: true}

// OpenSheet reads a spreadsheet that has been written out as CSV, one record
// for each of its rows.
func OpenSheet(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	opts.Encoding = ""
	return open(ctx, in, opts, sheetRows)
}

// Declared is what a format says of its table, which starts with a header.
type Declared struct {
	Format    string // for messages
	Separator string
	Line      int    // of the header in the file
	Labels    []bool // whether each column holds labels, whatever they look like
	Typed     bool   // it is opened through [Typed], which looks for rows of totals
}

// OpenDeclared reads a table that another format holds, with decimal points.
func OpenDeclared(ctx context.Context, in source.Input, opts options.Read, d Declared) (source.Reader, error) {
	opts.Encoding, opts.Decimal, opts.Thousands = "", ".", "none"
	s, err := readSample(ctx, in, opts, separatedBy(d.Separator).with(doubled))
	if err != nil {
		return nil, err
	}
	s.declared, s.head.Line = &d, d.Line
	return s.open(ctx)
}

func open(ctx context.Context, in source.Input, opts options.Read, d dialect) (source.Reader, error) {
	s, err := newSample(in, opts, d)
	if err != nil {
		return nil, err
	}
	if in.Live {
		if r, err := s.openLive(ctx); r != nil || err != nil {
			return r, err
		}
	}
	if err := s.read(ctx); err != nil {
		return nil, err
	}
	return s.open(ctx)
}

func (s *sample) open(ctx context.Context) (_ source.Reader, err error) {
	if len(s.opts.Triplets) > 0 {
		return s.openTriplets(ctx)
	}
	if s.words || s.looksLikeWords() {
		s.takeAsWords()
	}
	if err := s.split(ctx); err != nil {
		return nil, err
	}
	if r, err := s.openLists(ctx); r != nil || err != nil {
		return r, err
	}
	if r, err := s.openEmpty(ctx); r != nil || err != nil {
		return r, err
	}
	l := layout{body: s.records}
	if s.declared != nil {
		l, err = s.below(0)
	} else if !s.words {
		l, err = s.findLayout()
	}
	if err != nil {
		return nil, err
	}
	names, roles, err := s.rolesOf(l)
	if err != nil {
		return nil, err
	}
	p, err := s.makePlan(ctx, l, names, roles)
	if err != nil {
		return nil, err
	}
	return asReader(s.start(ctx, p, l))
}

// rolesOf returns the names of the columns, or nil, and what is known of their roles.
func (s *sample) rolesOf(l layout) ([]string, []columns.Role, error) {
	names, err := s.namesOf(l)
	if err != nil {
		return nil, nil, err
	}
	roles, err := columns.Roles(s.opts, names, s.width)
	if err != nil {
		return nil, nil, s.in.Errorf("%w", err)
	}
	for j, role := range roles {
		if s.declared != nil && j < len(s.declared.Labels) && s.declared.Labels[j] && (role == columns.Auto || role == columns.Spare) {
			roles[j] = columns.Label
		}
	}
	if s.words && roles[0] != columns.Excluded {
		roles[0] = columns.Label
	}
	return names, roles, nil
}
