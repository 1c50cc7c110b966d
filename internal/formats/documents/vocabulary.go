package documents

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// A word that is in more than the share common of the documents tells none apart, in any
// language. It takes enough of them to show that.
const (
	common          = 0.9
	enoughDocuments = 20
)

// learn finds the vocabulary.
func (r *reader) learn(ctx context.Context) error {
	documents, err := r.frequencies(ctx)
	if err != nil {
		return err
	}
	n := r.schema.Rows
	var dropped []string
	for _, word := range slices.Sorted(maps.Keys(documents)) {
		if !r.opts.AllWords && (functionWords()[word] || n >= enoughDocuments && float64(documents[word]) > common*float64(n)) {
			dropped = append(dropped, word)
		} else {
			r.schema.Names, r.schema.Stored = append(r.schema.Names, word), r.schema.Stored+documents[word]
		}
	}
	switch {
	case len(documents) == 0:
		return fmt.Errorf("%s: the documents have no words", r.folder.Name)
	case r.schema.Names == nil:
		return fmt.Errorf("%s: the documents have only common words, such as %q; Options.AllWords counts those too", r.folder.Name, dropped[0])
	}
	r.Add(matrix.Note.Remark("read-as", "%s: read %s with %s, in lower case", r.folder.Name, run.Counted(n, "document"), run.Counted(len(r.schema.Names), "different word")))
	if dropped != nil {
		slices.SortStableFunc(dropped, func(a, b string) int { return documents[b] - documents[a] })
		r.Add(matrix.Decision.Remark("common-words", "%s: left out the words that are too common to tell documents apart: %s", r.folder.Name, columns.List(dropped)).See("AllWords"))
	}
	return nil
}

// frequencies returns how many documents have each word. Once the words do not fit, it
// keeps a sample of the new ones by their hash, so that the refusal names a figure that is enough.
func (r *reader) frequencies(ctx context.Context) (map[string]int, error) {
	const oneIn = 64
	documents, stored, kept := map[string]int{}, 0, 0
	var refusal error
	for batch := range len(r.cuts) - 1 {
		found := make([][]string, r.cuts[batch+1]-r.cuts[batch])
		if err := r.each(ctx, batch, func(at int, c *counter) { found[at] = slices.Clone(c.words) }); err != nil {
			return nil, err
		}
		for _, words := range found {
			for _, word := range words {
				if refusal == nil || crc32.ChecksumIEEE([]byte(word))%oneIn == 0 {
					documents[word]++
				}
			}
			stored += len(words)
		}
		if refusal == nil {
			kept, refusal = len(documents), run.Check(r.account, r.task(), r.bytes(len(documents)))
		}
	}
	words := kept
	if refusal != nil {
		words += oneIn * (16 + (len(documents)-kept)*5/4) // with a margin for chance
	}
	return documents, run.Sparse(cmp.Or(run.Take(r.account, r.task(), r.bytes(words)), refusal), r.schema.Rows, words, stored)
}
