package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/run"
)

// few is the number of different words, or units, up to which they are listed.
const few = 5

// survey is what the sample shows of one column.
type survey struct {
	numbers      int32
	point, comma marks
	bare         bool    // some number has three digits and no mark
	varied       bool    // the numbers are not all the same
	last         float64 // the latest number
	affix        *affix  // what every number has, or nil
	words        *words  // nil if there are none
}

// marks counts the cells that use a decimal mark.
type marks struct {
	sure     int32 // those that can be read only with it
	doubtful bool  // there are cells such as 1.234, where it could also group digits
	grouped  bool  // some of the sure ones have thousands separators
}

// words describes the cells of a column that are not numbers.
type words struct {
	count, examined int
	distinct        []string
	dressed         int      // of those examined, how many are numbers with something around them
	dressings       []string // what is around them
	example         []byte   // the first such cell
	line            int
	affix           affix  // of the first word
	plain           survey // of the words with that affix, without it
}

func (s *sample) surveyRows(ctx context.Context, rows []record) ([]survey, error) {
	surveys, worded := make([]survey, s.width), 0
	for _, r := range rows {
		if !s.fits(r) {
			continue
		}
		for j, cell := range s.cells(r) {
			if j >= s.width {
				break
			}
			before := surveys[j].words
			if surveys[j].add(&s.notation, cell.text, r.line); surveys[j].words == before {
				continue
			}
			// So many columns of words may be only the first.
			if worded++; worded == 1000 {
				if err := s.head.Check(ctx, s.planBytes+float64(wordsBytes*s.width)); err != nil {
					return nil, err
				}
			}
		}
	}
	return surveys, nil
}

func (v *survey) empty() bool { return v.numbers == 0 && v.words == nil }

func (v *survey) add(n *notation, text []byte, line int) {
	text = bytes.TrimSpace(text)
	if n.missing(text) {
		return
	}
	point, comma := n.readings(text)
	value := point.value
	switch {
	case !point.ok && !comma.ok:
		v.addWord(n, text, line)
		return
	case !comma.ok:
		v.point.sure++
		v.point.grouped = v.point.grouped || point.grouped
	case !point.ok:
		value = comma.value
		v.comma.sure++
		v.comma.grouped = v.comma.grouped || comma.grouped
	case point.value == comma.value:
		v.bare = v.bare || math.Abs(value) >= 100
	case point.grouped:
		v.comma.doubtful = true
	default:
		v.point.doubtful = true
	}
	v.varied = v.varied || v.numbers > 0 && value != v.last
	v.numbers++
	v.last = value
}

func (v *survey) addWord(n *notation, text []byte, line int) {
	const mostExamined = 200
	if v.words == nil {
		v.words = &words{affix: n.affixOf(text)}
	}
	w := v.words
	w.count++
	if w.affix != (affix{}) {
		if plain, ok := w.affix.strip(text); ok {
			w.plain.add(n, plain, line)
		}
	}
	w.distinct = noteDistinct(w.distinct, text)
	if w.examined == mostExamined {
		return
	}
	w.examined++
	if around, ok := dressing(text); ok {
		if w.dressed++; w.example == nil {
			w.example, w.line = bytes.Clone(text), line
		}
		w.dressings = noteDistinct(w.dressings, []byte(around))
	}
}

func noteDistinct(list []string, text []byte) []string {
	if len(list) > few || slices.Contains(list, string(text)) {
		return list
	}
	return append(list, string(text))
}

// isDressed reports whether the words are mostly numbers with the same few
// units or currencies, unlike codes such as 1A to 12H.
func (w *words) isDressed() bool {
	return w != nil && 2*w.dressed > w.examined && len(w.dressings) <= few
}

// holdsNumbers reports whether any words in the column are strays among
// numbers: they are the fewer, or are one or two marks for no value.
func (v *survey) holdsNumbers() bool {
	return v.words == nil || int(v.numbers) >= v.words.count || v.varied && len(v.words.distinct) <= 2
}

// undecided reports whether a column has many numbers among a few different words.
func (v *survey) undecided() bool {
	return v.varied && int(v.numbers) > v.words.count/4 && len(v.words.distinct) <= few
}

// surveyRest looks past the sample, where the input allows that, for the first
// values of columns that are empty in it.
func (s *sample) surveyRest(ctx context.Context, start record, surveys []survey, columns []int) error {
	if s.head.Whole || s.in.At == nil || len(columns) == 0 {
		return nil
	}
	const enough = 100 // cells of a column in one chunk
	type found struct {
		column, line int
		text         []byte
	}
	type findings struct {
		cells []found
		lines int
	}
	// The head and the surveys stay meanwhile.
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	text, err := s.from(ctx, start)
	if err = cmp.Or(err, run.Take(ctx, "reading "+s.in.Name, s.planBytes+float64(cap(s.head.Text)))); err != nil {
		return err
	}
	pipeline := chunk.Start(ctx, text, chunk.Load{Threads: s.opts.Threads, PerByte: 2}, s.cutter(s.opts.SkipFooter),
		func(text []byte, result *findings) {
			result.cells = result.cells[:0]
			counts := make([]int, len(columns))
			c := cursor{dialect: s.dialect, text: text}
			for c.at < len(text) {
				line, t := c.lines, 0
				c.more = true
				for j := 0; c.more; j++ {
					if cell := c.next(); t < len(columns) && columns[t] == j {
						if counts[t] < enough && !s.missing(cell.text) {
							result.cells = append(result.cells, found{j, line, bytes.Clone(cell.text)})
							counts[t]++
						}
						t++
					}
				}
			}
			result.lines = c.lines
		})
	defer pipeline.Close()
	const farChunks = 512
	for line, chunks := start.line, 0; slices.ContainsFunc(columns, func(j int) bool { return surveys[j].empty() }); {
		result, err := pipeline.Next(ctx)
		if errors.Is(err, io.EOF) || errors.Is(err, chunk.ErrTooLong) {
			break // the parser reports a long line, with its place
		}
		if err != nil {
			return s.in.Errorf("%w", err)
		}
		for _, f := range result.cells {
			surveys[f.column].add(&s.notation, f.text, line+f.line)
		}
		if line, chunks = line+result.lines, chunks+1; chunks > farChunks {
			s.in.Slice = nil // the reader of each slice would have to look as far
		}
	}
	return nil
}

// habits is what the variables together show of the file's decimal mark.
type habits struct{ point, comma bool }

// styleOf settles how a column writes its numbers.
func (s *sample) styleOf(v *survey, file habits) style {
	given := s.opts.Decimal
	if s.sheet {
		// Stored numbers always have a point; only cells of text may differ.
		st := style{point: true, comma: given != ".", dotMeans: decimal}
		switch {
		case given == "," || given == "" && v.comma.sure > 0:
			st.commaMeans = decimal
		case given == "." || v.point.grouped:
			st.commaMeans = thousands
		}
		return st
	}
	point, comma := style{point: true, dotMeans: decimal}, style{comma: true, commaMeans: decimal}
	// Quotes around 1,234 in a file of decimal points come from a display format.
	if given != "" || v.point.grouped || s.sep == "," && file.point && v.point.sure == 0 && !v.point.doubtful && !file.comma {
		point.commaMeans = thousands
	}
	if given != "" || v.comma.grouped {
		comma.dotMeans = thousands
	}
	switch {
	case given == ".":
		return point
	case given == "," || v.comma.sure > v.point.sure:
		return comma
	case v.point.sure > 0 || file.point && !file.comma:
		return point
	case file.comma && !file.point:
		if v.comma.doubtful && v.bare {
			comma.commaMeans = doubtful // 1,360 beside 955
		}
		return comma
	}
	point.comma = !v.point.doubtful
	if file.comma || s.sep == ";" && v.point.doubtful {
		point.dotMeans = doubtful
	}
	return point
}
