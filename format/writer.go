package format

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/run/atomicfile"
	"github.com/eckart-go/eckart/matrix"
)

// WriteOptions say how to write.
type WriteOptions struct {
	Format   string    // by default the extension tells; CSV for "-" and for devices
	Stdout   io.Writer // what the name "-" writes to
	Terminal bool      // whether Stdout is a terminal
	Threads  int       // by default, every processor
}

// Writer writes rows to a file that appears whole, at Commit, or not at all.
// Close alone discards it, so that a deferred Close leaves nothing after a failure.
// After one call has failed, every later one does.
//
// The rows of a live stream are the exception, if the file [Grows]: it takes its
// place with the first of them, and each Write goes through to it and stays.
type Writer struct {
	name    string
	schema  matrix.Schema
	file    *atomicfile.File // nil for standard output
	packer  io.WriteCloser   // nil without compression
	account context.Context  // of the packer
	buffer  *bufio.Writer
	encoder source.Writer    // nil once flushed or closed
	stores  []*scratch.Store // of the encoder
	rows    int
	done    bool // the rows are where they belong
	grows   bool
	err     error
}

// ErrNotCommitted is wrapped by the error of a [Writer.Close] that discards a file.
var ErrNotCommitted = errors.New("it was closed without Commit, and so discarded")

// DataFormat returns the format that a name's extension stands for, as
// Options.Format calls it, or "".
func DataFormat(name string) string {
	if k := byName(name); k != nil {
		return k.name
	}
	return ""
}

// CanCreate reports whether the name has a known extension and can be written,
// so that a mistake shows before any work is done.
func CanCreate(name string) error {
	if _, _, err := outputKind(name, ""); err != nil || name == "-" {
		return typed(name, err)
	}
	return typed(name, atomicfile.Check(name))
}

// Grows reports whether a file of this name can take the rows of a live stream as
// they come. Those of text and JSON Lines can, unless they are compressed.
func Grows(name string) bool {
	k, compression, err := outputKind(name, "")
	return err == nil && k.lines && compression == nil
}

func outputKind(name, format string) (*kind, *codec, error) {
	extension, compression := extensions(name)
	k := byName(name)
	if format != "" {
		k = byFormat(format)
	} else if k == nil && (name == "-" || atomicfile.IsDevice(name)) {
		k = &kinds[0]
	}
	// Excel does not open a plain workbook as .xlsm, and .json promises one document.
	misnamed := (extension == ".xlsm" || extension == ".json") && format == ""
	if k != nil && k.create != nil && !misnamed && (compression == nil || compression.create != nil) {
		return k, compression, nil
	}
	var known []string
	for _, k := range kinds {
		if k.create != nil {
			known = append(known, k.extensions[0])
		}
	}
	problem := "its extension is not that of a format that can be written"
	if format != "" {
		problem = fmt.Sprintf("%q is not a format that can be written", format)
	} else if extension == "" {
		problem = "it has no extension to tell its format"
	}
	return nil, nil, fmt.Errorf("cannot write %s: %s; use one of %s, with .gz or .zst after it if you like", name, problem, strings.Join(known, " "))
}

// labelsApart renames the labels that would head a column like a variable's.
func labelsApart(s matrix.Schema) matrix.Schema {
	if s.Layout.Form == matrix.FormList || s.Layout.Form == matrix.FormCell {
		return s
	}
	s.LabelNames, s.Layout.Labels = slices.Clone(s.LabelNames), maps.Clone(s.Layout.Labels)
	for c, old := range s.LabelNames {
		if old == "" || !slices.Contains(s.Names, old) {
			continue
		}
		name := old
		for slices.Contains(s.Names, name) || slices.Contains(s.LabelNames, name) {
			name += "_label"
		}
		s.LabelNames[c] = name
		if kind, known := s.Layout.Labels[old]; known {
			s.Layout.Labels[name] = kind
		}
	}
	return s
}

// Create starts a file, or opts.Stdout for the name "-". The schema's Rows may
// be 0 if it is not known. Binary formats store float32 if its Element is
// Float32 or Float16, and otherwise float64. Formats without a place for names
// and labels (.npy, .npz, .fvecs, .mtx) leave them out. The schema's Layout
// asks for a column of lists, labels that are numbers, or a quantizer's bytes.
// A label that has the name of a variable gets the ending _label.
func Create(name string, schema matrix.Schema, opts WriteOptions) (_ *Writer, err error) {
	defer func() { err = typed(name, err) }()
	k, compression, err := outputKind(name, opts.Format)
	switch {
	case err != nil:
		return nil, err
	case schema.Cols < 0 || schema.Rows < 0 || schema.Names != nil && len(schema.Names) != schema.Cols:
		return nil, matrix.ShapeErrorf("cannot write %s with %d rows, %d columns and %d names", name, schema.Rows, schema.Cols, len(schema.Names))
	case name == "-" && opts.Stdout == nil:
		return nil, errors.New(`there is no standard output to write for "-"`)
	case name == "-" && opts.Terminal && k.binary:
		return nil, fmt.Errorf("the %s format cannot be shown on a terminal; name a file or redirect the output", k.name)
	}
	schema = labelsApart(schema)
	w := &Writer{name: name, schema: schema, account: run.Begin(context.Background(), 0), grows: schema.Live && k.lines && compression == nil}
	destination := opts.Stdout
	if name != "-" {
		if w.file, err = atomicfile.Create(name); err != nil {
			return nil, err
		}
		destination, opts.Terminal = w.file, w.file.Direct()
	}
	if compression != nil {
		if err = run.Take(w.account, "compressing it", packerBytes); err == nil {
			w.packer, err = compression.create(destination)
			destination = w.packer
		}
	}
	if err == nil {
		w.buffer = bufio.NewWriterSize(destination, bufferBytes)
		if destination = w.buffer; w.file != nil && !w.file.Direct() && compression == nil {
			destination = patchable{w.buffer, w.file}
		}
		w.encoder, err = k.create(destination, schema, source.WriteOptions{Terminal: opts.Terminal, Threads: opts.Threads, Scratch: w.scratch})
	}
	if err != nil {
		defer w.Close()
		return nil, w.fail(err)
	}
	return w, nil
}

func (w *Writer) scratch() *scratch.Store {
	w.stores = append(w.stores, new(scratch.Store))
	return w.stores[len(w.stores)-1]
}

// release lets go of the encoder, the packer and the temporary files.
func (w *Writer) release() {
	for _, store := range w.stores {
		store.Close()
	}
	w.encoder, w.stores, w.packer, w.buffer = nil, nil, nil, nil
	run.End(w.account)
}

// patchable lets a format go back and complete its header.
type patchable struct {
	*bufio.Writer
	file io.WriterAt
}

func (p patchable) WriteAt(data []byte, offset int64) (int, error) {
	if err := p.Flush(); err != nil {
		return 0, err
	}
	return p.file.WriteAt(data, offset)
}

// Write appends rows, which may be dense or sparse. Weights are not written.
func (w *Writer) Write(b matrix.Block) error {
	switch {
	case w.err != nil || b.Values == nil:
		return w.err
	case w.encoder == nil:
		return w.fail(errors.New("rows came after the end"))
	}
	err := b.Validate()
	if _, cols := b.Values.Dims(); err == nil && (cols != w.schema.Cols || len(b.Labels) < len(w.schema.LabelNames)) {
		err = matrix.ShapeErrorf("a block needs %d columns and %d full label columns, but has %d and %d", w.schema.Cols, len(w.schema.LabelNames), cols, len(b.Labels))
	}
	if err != nil || b.Len() == 0 {
		return w.fail(err)
	}
	w.rows += b.Len()
	b.Labels = b.Labels[:len(w.schema.LabelNames)]
	if err = w.encoder.Write(b); err == nil && w.grows {
		if err = w.buffer.Flush(); err == nil && w.file != nil {
			err = w.file.Show()
		}
		w.done = true
	}
	return w.fail(err)
}

// Flush ends the file, but only Commit puts it in its place. It is needed only for
// several outputs: flushing all before committing any keeps a full disk from
// leaving just some.
func (w *Writer) Flush() error {
	if w.err != nil || w.encoder == nil {
		return w.err
	}
	if w.schema.Rows > 0 && w.rows != w.schema.Rows {
		return w.fail(matrix.ShapeErrorf("%d rows were announced, but %d came", w.schema.Rows, w.rows))
	}
	err := cmp.Or(w.encoder.Close(), w.buffer.Flush())
	if w.packer != nil {
		err = cmp.Or(err, w.packer.Close())
	}
	if w.release(); w.file != nil {
		err = cmp.Or(err, w.file.Flush())
	}
	w.done = w.done || w.file == nil || w.file.Direct()
	return w.fail(err)
}

// Commit flushes the file to the disk and puts it in its place.
func (w *Writer) Commit() error {
	if err := w.Flush(); err != nil || w.file == nil {
		return err
	}
	w.done = true
	return w.fail(w.file.Commit())
}

// Close releases the writer. Without a Commit it discards the file and, unless
// an earlier call has failed, reports that with [ErrNotCommitted].
func (w *Writer) Close() (err error) {
	if w.release(); w.file != nil {
		err = typed(w.name, w.file.Close())
	}
	if !w.done && w.err == nil {
		return w.fail(ErrNotCommitted)
	}
	return err
}

// fail keeps the first error, with the output's name, and returns it.
func (w *Writer) fail(err error) error {
	if err == nil || w.err != nil {
		return w.err
	}
	if own, ok := errors.AsType[*atomicfile.Error](err); ok {
		err = own
	} else if w.name == "-" {
		err = fmt.Errorf("cannot write to standard output: %w", err)
	} else {
		err = fmt.Errorf("cannot write %s: %w", w.name, err)
	}
	w.err = typed(w.name, err)
	return w.err
}
