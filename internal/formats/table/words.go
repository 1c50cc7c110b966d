package table

import (
	"bytes"
	"context"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/source"
)

var wordVectors = dialect{sep: " ", words: true}

// OpenWords reads the text formats of GloVe, word2vec and fastText: a word and
// its numbers on each line, perhaps below a line with the two counts. A word
// may be a quote, a comma, a number or NA.
func OpenWords(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	return open(ctx, in, opts, wordVectors)
}

// counts reads word2vec's first line, if the second bears it out.
func (s *sample) counts() (words int, ok bool) {
	first, rest := chunk.Line(s.head.Text)
	second, _ := chunk.Line(rest)
	parts := bytes.Fields(first[:min(len(first), 64)])
	if len(parts) != 2 {
		return 0, false
	}
	count, n := number.ScanCount(parts[0])
	size, m := number.ScanCount(parts[1])
	c := cursor{dialect: wordVectors, text: second}
	return int(count), n == len(parts[0]) && m == len(parts[1]) && size > 1 && int64(c.record().width) == size+1
}

// looksLikeWords reports whether the input starts as only word vectors do: with
// the counts, or with a bare word and many fractions of both signs.
func (s *sample) looksLikeWords() bool {
	const leastDims = 20
	if s.sep != "" || s.opts.Header == options.HeaderYes {
		return false
	}
	if _, ok := s.counts(); ok {
		return true
	}
	line, _ := chunk.Line(s.head.Text[:min(len(s.head.Text), 1<<16)])
	parts := bytes.Split(bytes.TrimRight(line, " "), []byte{' '})
	if len(parts) <= leastDims || len(parts[0]) > 1 && parts[0][0] == '"' || bytes.Count(line, []byte{'.'}) < leastDims || bytes.Count(line, []byte(" -")) == 0 {
		return false
	}
	values := make([]float64, len(parts)-1)
	count, _ := number.Fields(values, s.head.Text[len(parts[0]):], ' ', '.')
	k, _ := s.classify(parts[0])
	return k == word && parts[0][0] != '#' && count == len(values) && !monotone(values)
}

func (s *sample) takeAsWords() {
	if words, ok := s.counts(); ok {
		_, rest := chunk.Line(s.head.Text)
		s.drop(len(s.head.Text)-len(rest), 1)
		s.promise = words
	}
	s.dialect = wordVectors
	if s.opts.Decimal == "" {
		s.opts.Decimal = "."
	}
}

// word reads the word that starts a line. It runs up to the first number, since
// some published vectors have words such as ". . .".
func (c *cursor) word() []byte {
	c.skipPadding()
	from := c.at
	to := from + len(c.next().text)
	for c.more {
		before := *c
		part := c.next().text
		if _, ok := number.Parse(part); ok || missingWords[string(part)] {
			*c = before
			break
		}
		to = before.at + len(part)
	}
	return c.text[from:to]
}
