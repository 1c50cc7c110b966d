package format

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sort"
	"sync"

	"github.com/eckart-go/eckart/internal/formats/reshape"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Share names some files of a [Spread], or slices of them, and says how to read
// them. It is for the same version of this package, on any machine.
type Share []byte

// Findings are what was learnt of a [Share], for its [Spread].
type Findings []byte

// shareOrder is what a Share holds.
type shareOrder struct {
	Options    Options
	Joined     bool          // the data set has several files
	Schema     matrix.Schema // of the whole data set
	SampleRows int           // to keep for the search for codes
	Portions   []portion
}

// portion is a file, or a slice of one.
type portion struct {
	File      int // its place among all
	Name      string
	Size      int64
	Partition []reshape.Constant
	From, To  float64

	// What joining the files has added to Options.Expect.
	Names, LabelNames []string
	IndexBase         matrix.IndexBase
}

// shareFindings is what Findings hold.
type shareFindings struct {
	Files  []fileFindings
	Rows   int
	Sample []float64
}

type fileFindings struct {
	File    int
	Remarks []matrix.Remark

	// The rest is from a survey.
	Kind      string
	Coding    matrix.Coding
	Schema    matrix.Schema
	SameNames bool // as the file before, so the schema leaves them out
	Cuts      bool
}

func encode[T shareOrder | shareFindings](value *T) ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(value)
	return buffer.Bytes(), err
}

func decode[T shareOrder | shareFindings](data []byte, into *T) error {
	return gob.NewDecoder(bytes.NewReader(data)).Decode(into)
}

// order returns what a share holds, for reading on this machine.
func (s Share) order(files fs.FS, threads int) (o shareOrder, err error) {
	err = decode(s, &o)
	o.Options.FS, o.Options.Threads = files, threads
	return o, err
}

// start opens a portion. The file keeps little once it rests.
func (o *shareOrder) start(ctx context.Context, p portion, slice *source.Slice) (*file, error) {
	f := &file{origin: origin{name: p.Name, size: p.Size, partition: p.Partition, opts: o.Options, joined: o.Joined, outer: ctx, slice: slice}}
	if f.opts.Expect.IndexBase = p.IndexBase; p.Names != nil {
		f.opts.Expect.Names, f.opts.Expect.LabelNames = p.Names, p.LabelNames
	}
	info, err := disk{fs: f.opts.FS}.stat(f.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, typed(f.name, fmt.Errorf("%w; it was removed, or not every machine has it under that name", cannotRead(f.name, err)))
	case err != nil:
		return nil, typed(f.name, cannotRead(f.name, err))
	case info.Size() != f.size:
		return nil, changed(f.name, fmt.Sprintf("it went from %d to %d bytes", f.size, info.Size()))
	}
	return f, f.start()
}

// Survey reads the start of each file, for [Spread.Join]. The names are those of
// files, or of this machine if that is nil.
func (s Share) Survey(ctx context.Context, files fs.FS, threads int) (Findings, error) {
	o, err := s.order(files, threads)
	if err != nil {
		return nil, err
	}
	var found shareFindings
	var names []string
	for _, p := range o.Portions {
		f, err := o.start(ctx, p, &source.Slice{})
		if err != nil {
			return nil, err
		}
		own := fileFindings{File: p.File, Remarks: f.Remarks(), Kind: f.kind.name, Coding: f.coding, Schema: f.Schema(), Cuts: f.slice.Heeded}
		f.Close()
		if own.SameNames, names = slices.Equal(names, own.Schema.Names), own.Schema.Names; own.SameNames {
			own.Schema.Names = nil
		}
		found.Files = append(found.Files, own)
	}
	return encode(&found)
}

// ShareReader reads the rows of a [Share] once, with the columns of the whole
// data set. It is a [matrix.Dataset].
type ShareReader struct {
	matrix.Dataset
	rows  *shareRows
	watch *watch // nil if no sample is wanted
}

// Open starts reading the rows. The names are those of files, or of this machine if that is nil.
func (s Share) Open(ctx context.Context, files fs.FS, threads int) (*ShareReader, error) {
	o, err := s.order(files, threads)
	if err != nil {
		return nil, err
	}
	o.Schema.Rows, o.Schema.Stored = 0, 0
	r := &ShareReader{rows: &shareRows{order: o, account: run.Begin(ctx, 0)}}
	if r.Dataset = r.rows; o.SampleRows > 0 {
		if r.watch, err = newWatch("", r.rows, o.Options, nil); err != nil {
			return nil, err
		}
		r.watch.most, r.watch.onlySamples, r.Dataset = o.SampleRows, true, r.watch
	}
	return r, nil
}

// Findings returns what the pass has found, for [Spread.Learn].
func (r *ShareReader) Findings() (Findings, error) {
	found := r.rows.found
	if r.watch != nil {
		found.Sample = r.watch.sample.Data
	}
	return encode(&found)
}

// Close releases the file that is being read.
func (r *ShareReader) Close() error {
	if r.rows.current != nil {
		r.rows.current.Close()
	}
	run.End(r.rows.account)
	return nil
}

// shareRows opens each portion when it is reached.
type shareRows struct {
	source.Sequential
	order   shareOrder
	account context.Context
	crowd   []string
	current *file
	found   shareFindings

	mutex   sync.Mutex      // for Locate
	readers []source.Reader // of the portions so far
	firsts  []int           // their first rows
}

func (s *shareRows) Schema() matrix.Schema { return s.order.Schema }

func (s *shareRows) Next(ctx context.Context) (matrix.Block, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for len(s.found.Files) < len(s.order.Portions) {
		p := s.order.Portions[len(s.found.Files)]
		if s.current == nil {
			if err := s.open(p); err != nil {
				return matrix.Block{}, err
			}
		}
		b, err := s.readers[len(s.readers)-1].Next(ctx)
		if s.found.Rows += b.Len(); !errors.Is(err, io.EOF) {
			return b, err
		}
		s.found.Files = append(s.found.Files, fileFindings{File: p.File, Remarks: s.current.Remarks()})
		s.current.Close()
		s.current.forget()
		s.current = nil
	}
	return matrix.Block{}, io.EOF
}

func (s *shareRows) open(p portion) (err error) {
	var slice *source.Slice
	if p.To-p.From < 1 {
		slice = &source.Slice{From: p.From, To: p.To}
	}
	if s.current, err = s.order.start(s.account, p, slice); err != nil {
		return err
	}
	s.current.crowd = &s.crowd
	r, err := reshape.Conform(reshape.Part{Reader: s.current, Name: p.Name}, s.order.Schema)
	if err != nil || slice != nil && !slice.Heeded {
		return changed(p.Name, "it has other columns, or another form")
	}
	s.readers, s.firsts = append(s.readers, r), append(s.firsts, s.found.Rows)
	return nil
}

func (s *shareRows) Locate(row, column int) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	at := max(0, sort.SearchInts(s.firsts, row+1)-1)
	return s.readers[at].Locate(row-s.firsts[at], column)
}
