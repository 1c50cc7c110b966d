// Package documents reads text files as a sparse matrix: a row for each file, with
// how often it has each word.
package documents

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// wordBytes is what a word takes in a map and the lists beside it, which grow by copying.
const wordBytes = 160

// counterBytes is what a thread takes, unless a document has very many words.
const counterBytes = 2 << 20

type reader struct {
	run.Log
	account  context.Context
	folder   source.Folder
	cuts     []int // the first document of each batch, and the end
	counters []*counter
	opts     options.Read
	schema   matrix.Schema
	columns  map[string]int32

	pass
}

// pass is how far the rows have come.
type pass struct {
	batch          int
	known, unknown float64  // words, as often as they come
	wordless       []string // documents
}

// Open reads every document once, for the vocabulary, unless a model gives that.
func Open(ctx context.Context, folder source.Folder, opts options.Read) (source.Reader, error) {
	if _, err := source.Bytes(folder.Name, nil).Text(opts.Encoding); err != nil { // though no file may need it
		return nil, err
	}
	r := &reader{account: ctx, folder: folder, opts: opts, counters: make([]*counter, run.Workers(ctx, opts.Threads, counterBytes))}
	r.schema = matrix.Schema{Rows: len(folder.Names), Names: opts.Expect.Names, LabelNames: []string{"file"}, Sparse: true}
	r.schema.Tokenizer = matrix.UnicodeWords
	if slices.ContainsFunc(folder.Names, func(name string) bool { return filepath.Dir(name) != filepath.Dir(folder.Names[0]) }) {
		r.schema.LabelNames = append(r.schema.LabelNames, "folder")
	}
	err := r.cut(ctx)
	switch {
	case err != nil:
	case r.schema.Names == nil:
		err = r.learn(ctx)
	default:
		err = run.Take(ctx, r.task(), r.bytes(len(r.schema.Names)))
	}
	if err != nil {
		return nil, err
	}
	r.schema.Cols, r.columns = len(r.schema.Names), make(map[string]int32, len(r.schema.Names))
	for j, word := range slices.Backward(r.schema.Names) {
		if opts.Expect.Names != nil && opts.Expect.Tokenizer == "" { // the model was fitted to a table of counts
			word = columns.Fold(word)
		}
		r.columns[word] = int32(j)
	}
	return r, nil
}

func (r *reader) task() string { return "reading the words of " + r.folder.Name }

// bytes is the memory of a vocabulary, and of each document's name, path and stamp.
func (r *reader) bytes(words int) float64 {
	return wordBytes*float64(words) + 600*float64(r.schema.Rows)
}

func (r *reader) path(i int) string { return filepath.Join(r.folder.Path, r.folder.Names[i]) }

// cut groups the documents into batches, by their size.
func (r *reader) cut(ctx context.Context) error {
	const perDocument = 256
	room, filled := min(source.BlockBytes, run.Buffers(ctx)/8), int64(0)
	for i := range r.folder.Names {
		info, err := os.Stat(r.path(i))
		if err != nil {
			return err
		}
		if filled += info.Size() + perDocument; i == 0 || filled > room {
			r.cuts, filled = append(r.cuts, i), info.Size()+perDocument
		}
	}
	r.cuts = append(r.cuts, len(r.folder.Names))
	return nil
}

// each counts the words of a batch's documents, several at once.
func (r *reader) each(ctx context.Context, batch int, use func(at int, c *counter)) error {
	first := r.cuts[batch]
	check := func(words int) error {
		if wordBytes*words <= counterBytes {
			return nil
		}
		return run.Check(r.account, r.task(), wordBytes*float64(words))
	}
	return par.Try(ctx, len(r.counters), r.cuts[batch+1]-first, func(worker, at int) error {
		if r.counters[worker] == nil {
			r.counters[worker] = newCounter(r.opts.Encoding)
		}
		err := r.counters[worker].count(ctx, r.path(first+at), check)
		if err == nil {
			use(at, r.counters[worker])
		}
		return err
	})
}

// entry is a word of the vocabulary, and its count in a document.
type entry struct {
	column int32
	count  float64
}

// Next counts the words of the next documents.
func (r *reader) Next(ctx context.Context) (matrix.Block, error) {
	if r.batch == len(r.cuts)-1 {
		return matrix.Block{}, cmp.Or(r.finish(), io.EOF)
	}
	names := r.folder.Names[r.cuts[r.batch]:r.cuts[r.batch+1]]
	rows, unknown := make([][]entry, len(names)), make([]float64, len(names))
	err := r.each(ctx, r.batch, func(at int, c *counter) {
		rows[at] = make([]entry, 0, len(c.words))
		for w, word := range c.words {
			if j, known := r.columns[word]; known {
				rows[at] = append(rows[at], entry{j, c.counts[w]})
			} else if !functionWords()[word] {
				unknown[at] += c.counts[w]
			}
		}
		slices.SortFunc(rows[at], func(a, b entry) int { return int(a.column - b.column) })
	})
	if err != nil {
		return matrix.Block{}, err
	}
	r.batch++
	stored := 0
	for _, row := range rows {
		stored += len(row)
	}
	counts, labels := dataset.NewSparse(len(names), r.schema.Cols, stored), make([][]string, 2)
	for at, row := range rows {
		for _, e := range row {
			counts.Indices, counts.Values, r.known = append(counts.Indices, e.column), append(counts.Values, e.count), r.known+e.count
		}
		counts.Offsets, r.unknown = append(counts.Offsets, len(counts.Values)), r.unknown+unknown[at]
		labels[0], labels[1] = append(labels[0], filepath.ToSlash(names[at])), append(labels[1], filepath.ToSlash(filepath.Dir(names[at])))
		if len(row) == 0 {
			r.wordless = append(r.wordless, names[at])
		}
	}
	return matrix.Block{Values: counts, Labels: labels[:len(r.schema.LabelNames)]}, nil
}

// finish says what a whole pass met.
func (r *reader) finish() error {
	if r.known == 0 {
		return fmt.Errorf("%s has none of the model's words, which are %s", r.folder.Name, columns.List(r.schema.Names))
	}
	if r.opts.Expect.Names != nil && r.unknown > 0 {
		r.Add(matrix.Decision.Remark("words-unknown", "%s: left out %s of %s, which the model does not know",
			r.folder.Name, run.Grouped(int(r.unknown)), run.Counted(int(r.known+r.unknown), "word")))
	}
	if r.wordless != nil {
		r.Add(matrix.Decision.Remark("documents-wordless", "%s: no word counts in %s, whose row is all zeros: %s",
			r.folder.Name, run.Counted(len(r.wordless), "document"), columns.List(r.wordless)))
	}
	return nil
}

func (r *reader) Schema() matrix.Schema { return r.schema }

func (r *reader) Abilities() matrix.Abilities {
	return matrix.Abilities{Rewind: func() error { r.pass = pass{}; return nil }}
}

// Locate names a document and a word.
func (r *reader) Locate(row, column int) string {
	if column < 0 {
		return r.path(row)
	}
	return fmt.Sprintf("%s, word %q", r.path(row), r.schema.Names[column])
}

// Close frees the counters. No file stays open.
func (r *reader) Close() error {
	clear(r.counters)
	return nil
}
