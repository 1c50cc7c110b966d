package concept

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// List is what [Profile.Recommend] gives one row of many. It is empty if the row
// has rated every column, or lies outside every concept.
type List struct {
	Row   string // its index from 0, if it has no name
	Items []Item
}

// Lists is the recommendations for many rows. The work is done when they are asked
// for: on every thread, and in memory that does not grow with the rows.
type Lists struct {
	model *Model
	opts  RankOptions

	data    *dataset.Set // nil for the rows of the fit
	binding *fitted.Binding

	outcome
}

// outcome is what the last pass met.
type outcome struct {
	rows, items        int
	outside, exhausted someRows
	returning          someRows        // new ones with the name of one of the fit
	placing            []matrix.Remark // of the first row that had any
}

// RecommendAll returns the lists of all the rows of the fit.
func (m *Model) RecommendAll(opts RankOptions) (_ *Lists, err error) {
	if opts.Top, err = listLength(opts.Top); err != nil {
		return nil, err
	}
	opts.Top = min(opts.Top, m.Components().Cols)
	return &Lists{model: m, opts: opts}, nil
}

const tripletOrder = "check that Options.Triplets names the rows first and the columns second, as for the fit"

// RecommendNew returns the lists of new rows. Their columns are matched by name, and
// those that they lack are unrated. Each is placed as by [Model.Query]: with the
// entries that a sparse row stores, or as [Model.QueryRow] reads a dense one.
func (m *Model) RecommendNew(ctx context.Context, stream matrix.Stream, opts RankOptions) (*Lists, error) {
	l, err := m.RecommendAll(opts)
	if err != nil {
		return nil, err
	}
	if l.data, err = dataset.Open(ctx, stream); err != nil {
		return nil, err
	}
	schema := l.data.Schema()
	l.binding, err = fitted.Bind(m.Contract(), schema)
	if shape, ok := errors.AsType[*matrix.ShapeError](err); ok && schema.Names != nil {
		switch {
		case schema.Sparse:
			shape.Problem += "; " + tripletOrder
		case schema.Cols <= widestList && m.Components().Cols > widestList:
			shape.Problem += "; if it has a line for each rating or event, read it with Options.Triplets, as for the fit"
		}
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}

// Each calls use with the lists, some at a time and in the order of the rows. They
// may be used until it returns.
func (l *Lists) Each(ctx context.Context, use func([]List) error) error {
	ctx = run.Begin(ctx, l.opts.Memory)
	defer run.End(ctx)
	const mostRows = 64 * batchOfLists
	rows, cols := l.model.Dims()
	k := l.model.K()
	listBytes := float64(listedBytes*l.opts.Top + 8*k + 256)
	need := size{cols: float64(cols)}.catalogue(k) + deskBytes(k) + listBytes
	if l.data != nil {
		need += lookupBytes * float64(len(l.model.rows.Names)+len(l.model.columns.Names))
	}
	if err := run.Take(ctx, "drawing up the lists", need); err != nil {
		return err
	}
	if l.data != nil {
		listBytes += 32 * l.data.RowEntries()
	}
	round := max(1, min(mostRows, int(float64(run.Buffers(ctx))/listBytes)))
	p := &listing{Lists: l, catalogue: newCatalogue(l.model), use: use, desks: make([]*desk, run.Workers(ctx, l.opts.Threads, deskBytes(k)))}
	l.outcome = outcome{}
	if l.data != nil {
		work := func(_ int, b matrix.Block, first int) error { return p.newRows(ctx, b, first) }
		return cmp.Or(l.data.Each(ctx, dataset.Segments{Threads: 1, Rows: round, Labels: true}, work, nil), l.data.Spent())
	}
	for first := 0; first < rows; first += round {
		profile := func(i int) (*Profile, error) { return l.model.Row(first + i) }
		if err := p.round(ctx, min(round, rows-first), l.model.facts.RowNames[min(first, len(l.model.facts.RowNames)):], profile); err != nil {
			return err
		}
	}
	return nil
}

// lookupBytes is what a name takes in the map that finds it.
const lookupBytes = 100

// listing is one pass over the rows.
type listing struct {
	*Lists
	catalogue *catalogue
	desks     []*desk
	use       func([]List) error
	lists     []List
	profiles  []*Profile
}

// newRows places a block of rows, and hands on their lists.
func (p *listing) newRows(ctx context.Context, b matrix.Block, first int) error {
	x, err := p.binding.Values(b.Values)
	if err != nil {
		return err
	}
	labels, err := p.binding.Labels(b, first)
	if err != nil {
		return err
	}
	var names []string
	if len(labels) > 0 {
		names = labels[p.data.Schema().ID]
	}
	for _, name := range names {
		if p.model.rows.Has(name) {
			p.returning.add(name)
		}
	}
	keepZeros := p.model.zeroIsRating() || p.data.Schema().Sparse && p.model.facts.Zeros != ZerosUnrated
	ratings := dataset.NewSparse(b.Len(), p.binding.Cols, 0)
	var space []float64
	for i := range b.Len() {
		space = appendRated(ratings, space, x, i, keepZeros)
	}
	return p.binding.Blame(p.round(ctx, b.Len(), names, func(i int) (*Profile, error) {
		profile, err := p.model.place(ratings.Row(i))
		if cell, ok := errors.AsType[*matrix.CellError](err); ok {
			cell.Row = i
		}
		return profile, err
	}), first)
}

// round hands on the lists of the next n rows, whose names may be empty.
func (p *listing) round(ctx context.Context, n int, names []string, profile func(i int) (*Profile, error)) error {
	if n > len(p.lists) {
		p.lists, p.profiles = make([]List, n), make([]*Profile, n)
	}
	// No list depends on the others in its batch, so this may suit the threads.
	batch := min(batchOfLists, (n+len(p.desks)-1)/len(p.desks))
	err := par.Try(ctx, len(p.desks), (n+batch-1)/batch, func(worker, task int) (err error) {
		from, to := task*batch, min(n, (task+1)*batch)
		for i := from; i < to; i++ {
			if p.profiles[i], err = profile(i); err != nil {
				return err
			}
		}
		if p.desks[worker] == nil {
			p.desks[worker] = p.catalogue.newDesk(p.opts)
		}
		for at, found := range p.desks[worker].recommend(p.profiles[from:to]) {
			list := &p.lists[from+at]
			list.Items = p.model.recommended(found.final(list.Items[:0]))
			if len(names) > 0 {
				list.Row = names[from+at]
			} else {
				list.Row = strconv.Itoa(p.rows + from + at)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, list := range p.lists[:n] {
		p.count(list, p.profiles[i])
	}
	return p.use(p.lists[:n])
}

// someRows is the rows that a remark is about.
type someRows struct {
	count int
	first string
}

func (u *someRows) add(row string) {
	if u.count++; u.count == 1 {
		u.first = row
	}
}

func (l *Lists) count(list List, p *Profile) {
	l.rows, l.items = l.rows+1, l.items+len(list.Items)
	switch {
	case len(list.Items) > 0:
	case p.hasScores():
		l.exhausted.add(list.Row)
	default:
		l.outside.add(list.Row)
	}
	if l.placing == nil {
		l.placing = p.remarks
	}
}

// Counts returns how many rows the last pass met, and how many items it listed.
func (l *Lists) Counts() (rows, items int) { return l.rows, l.items }

// Remarks says how new rows were read and matched, and which rows got no list.
// They are complete after a pass.
func (l *Lists) Remarks() (all []matrix.Remark) {
	if l.data != nil {
		all = slices.Concat(l.data.Remarks(), l.binding.Remarks(), l.placing)
		if schema := l.data.Schema(); schema.Sparse && schema.Tokenizer == "" && schema.Names != nil {
			if unknown := len(slices.DeleteFunc(slices.Clone(schema.Names), l.model.columns.Has)); 2*unknown > schema.Cols {
				all = append(all, matrix.Warning.Remark("columns-mostly-new", "the model lacks %s of the file's %s; %s", run.Grouped(unknown), run.Counted(schema.Cols, "column"), tripletOrder))
			}
		}
	}
	if u := l.returning; u.count > 0 {
		all = append(all, matrix.Decision.Remark("rows-returning", "the fit also had %s of the file, such as %q; only what the file gives counts, so a list may have what was rated earlier",
			run.Counted(u.count, "row"), u.first))
	}
	if u := l.outside; u.count > 0 {
		all = append(all, matrix.Warning.Remark("rows-unlisted", "no list for %s with nothing rated that the concepts reach, such as %q", run.Counted(u.count, "row"), u.first))
	}
	if u := l.exhausted; u.count > 0 {
		all = append(all, matrix.Decision.Remark("rows-unlisted", "no list for %s with every column rated, such as %q", run.Counted(u.count, "row"), u.first).See("IncludeRated"))
	}
	return all
}
