package format

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Spread is a data set whose files are read in shares, by other machines. It is
// listed, joined and remarked on as [Open] would do it:
//
//  1. [List] finds the files.
//  2. Each of its Shares goes to [Share.Survey], and all the findings to Join.
//  3. For a pass, each of its Shares goes to [Share.Open]. The findings of the
//     first pass go to Learn.
type Spread struct {
	reader  *Reader // whose files are relics
	opts    Options
	cuts    []bool // whether each file can be cut; nil before Join
	learned bool
}

const (
	// openingBytes is what opening a file costs, in the bytes that could be read meanwhile.
	openingBytes = 64 << 10
	// fewestCutBytes is the size below which a file is not worth cutting.
	fewestCutBytes = 1 << 20
)

// List finds the files that the names stand for, and opens none.
func List(ctx context.Context, opts Options, names ...string) (*Spread, error) {
	if opts.Transpose || opts.Metadata != "" || len(opts.Triplets) > 0 || slices.Contains(names, "-") {
		return nil, &matrix.ShapeError{Problem: "standard input, Options.Transpose, Options.Metadata and Options.Triplets need all the rows on one machine"}
	}
	r := newReader(ctx, &opts, names)
	err := check(opts)
	if err == nil {
		err = r.find(opts, names)
	}
	if at := slices.IndexFunc(r.files, func(f *file) bool { return f.folder != nil || f.stdin != nil }); err == nil && at >= 0 {
		err = notInShares(r.files[at].name)
	}
	if err != nil {
		r.Close()
		return nil, typed(r.name, err)
	}
	r.settle(ctx)
	return &Spread{reader: r, opts: opts}, nil
}

func notInShares(name string) error {
	return typed(name, fmt.Errorf("%s: cells, genotypes, pictures and typed matrices are read on one machine, not on a cluster", name))
}

// Size returns how many files there are, and their bytes.
func (s *Spread) Size() (files int, bytes int64) {
	for _, f := range s.reader.files {
		bytes += f.size
	}
	return len(s.reader.files), bytes
}

// Shares parts the files, in their order, into at most n shares of about equal work.
func (s *Spread) Shares(n int) (all []Share, err error) {
	cost := func(f *file) float64 {
		if s.cuts == nil {
			return 1
		}
		return float64(f.size + openingBytes)
	}
	total, done := 0.0, 0.0
	for _, f := range s.reader.files {
		total += cost(f)
	}
	each, portions := total/float64(n), make([][]portion, n)
	for i, f := range s.reader.files {
		p := portion{File: i, Name: f.name, Size: f.size, Partition: f.partition, IndexBase: f.opts.Expect.IndexBase}
		start, length := done/each, cost(f)/each // in shares
		add := func(to float64) {
			at := min(n-1, int(start+length*(p.From+to)/2))
			p.To = to
			portions[at], p.From = append(portions[at], p), to
		}
		if done += cost(f); s.cuts != nil {
			if f.Schema().Cols == 0 {
				continue
			}
			if e := f.opts.Expect; e.Cols == 0 { // what the other files have taught
				p.Names, p.LabelNames = e.Names, e.LabelNames
			}
			const sliver = 0.1 // of a share
			for edge := math.Ceil(start + sliver); s.cuts[i] && edge < start+length-sliver; edge++ {
				add((edge - start) / length)
			}
		}
		add(1)
	}
	portions = slices.DeleteFunc(portions, func(own []portion) bool { return own == nil })
	work := shareOrder{Options: s.opts, Joined: len(s.reader.files) > 1}
	if work.Options.FS, work.Options.Stdin = nil, nil; s.cuts != nil {
		work.Schema, work.SampleRows = s.Schema(), s.sampleRows(len(portions))
	}
	for _, work.Portions = range portions {
		share, err := encode(&work)
		if err != nil {
			return nil, err
		}
		all = append(all, share)
	}
	return all, nil
}

// sampleRows returns how many rows each of so many shares keeps, to be searched for codes.
func (s *Spread) sampleRows(shares int) int {
	schema := s.Schema()
	if s.learned || !mayHaveCodes(schema, s.opts) {
		return 0
	}
	cells := wholeCells
	if _, bytes := s.Size(); bytes > 32*wholeCells {
		cells = 2 * spotCells
	}
	return max(fewestRows, 2*cells/min(schema.Cols, mostCols)/shares) // twice, as a full sample is halved
}

// Join matches the columns of the files, given what the survey of every share found.
func (s *Spread) Join(surveys []Findings) (err error) {
	r, cuts := s.reader, make([]bool, len(s.reader.files))
	for _, findings := range surveys {
		var found shareFindings
		if err := decode(findings, &found); err != nil {
			return err
		}
		var names []string
		for _, own := range found.Files {
			if own.Schema.Counts || own.Schema.Variants != nil {
				return notInShares(r.files[own.File].name)
			}
			if own.SameNames {
				own.Schema.Names = names
			}
			f := r.files[own.File]
			f.kind, f.coding, f.slice, names = byFormat(own.Kind), own.Coding, &source.Slice{}, own.Schema.Names
			f.surveyed = &relic{file: f, schema: own.Schema, remarks: own.Remarks}
			cuts[own.File] = own.Cuts && f.size >= fewestCutBytes && s.opts.SkipFooter+s.opts.SkipAfterHeader == 0
		}
	}
	if r.stream, err = join(r.name, r.files, &r.remarks); err != nil {
		return typed(r.name, err)
	}
	for _, f := range r.files {
		f.Close()
	}
	r.rows.Store(int64(r.stream.Schema().Rows))
	s.cuts = cuts
	return nil
}

// Schema describes the rows, after Join.
func (s *Spread) Schema() matrix.Schema { return s.reader.Schema() }

// ErrCutInQuotes is the cause of a share's error if its text must be read whole.
var ErrCutInQuotes = source.ErrCutInQuotes

// KeepTextWhole has later shares cut no table of text, which is the cure for
// [ErrCutInQuotes]. It reports whether any could have been cut.
func (s *Spread) KeepTextWhole() (changed bool) {
	for i, f := range s.reader.files {
		if s.cuts[i] && !f.kind.binary {
			s.cuts[i], changed = false, true
		}
	}
	if changed {
		s.reader.remarks.Add(matrix.Note.Remark("read-whole", "%s: quotes enclose a line end, so each file is read by one task; Parquet, or smaller files, would be faster", s.reader.name))
	}
	return changed
}

// Learn takes what every share found in a pass. Like a [Reader], it stops with a
// [*CodeError] at numbers that may stand for no value, and with [ErrChanged].
func (s *Spread) Learn(passes []Findings) error {
	r := s.reader
	if err := r.Unchanged(); err != nil || s.learned {
		return err
	}
	var sample []float64
	rows, logs := 0, make([]run.Log, len(r.files))
	for _, findings := range passes {
		var found shareFindings
		if err := decode(findings, &found); err != nil {
			return err
		}
		rows, sample = rows+found.Rows, append(sample, found.Sample...)
		for _, own := range found.Files {
			earlier := logs[own.File].Remarks() // of other slices, which may each have a place for the same thing
			logs[own.File].Add(slices.DeleteFunc(own.Remarks, func(r matrix.Remark) bool {
				return slices.ContainsFunc(earlier, func(other matrix.Remark) bool { return other.Code == r.Code })
			})...)
		}
	}
	for i, f := range r.files {
		if f.Schema().Cols > 0 {
			f.reader, f.finished = &relic{file: f, schema: f.Schema(), remarks: logs[i].Remarks()}, nil
		}
	}
	if s.learned = true; sample == nil {
		return nil
	}
	w, err := newWatch(r.name, r.stream, s.opts, &r.remarks)
	if err != nil {
		return err
	}
	w.sample = matrix.NewDense(len(sample)/w.sample.Cols, w.sample.Cols, sample)
	return typed(r.name, w.judge(rows))
}

// Remarks say how the files were read. They are complete after Learn.
func (s *Spread) Remarks() []matrix.Remark { return s.reader.Remarks() }

// Close releases the list of files.
func (s *Spread) Close() error { return s.reader.Close() }
