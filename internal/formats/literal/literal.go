// Package literal reads a small matrix as people type it: 3 2; 2 6, or
// [[3, 2], [2, 6]], with entries such as 1/3 and 1/sqrt(2).
package literal

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// maxBytes is the length of the longest text.
const maxBytes = 1 << 20

// bytesPerByte is what a byte of text may take as it is parsed: every second one may be a row.
const bytesPerByte = 48

// Bracketed reports whether a text begins as only a matrix in brackets, or in LaTeX, does: with
// a bracket that holds all the rest, and numbers that are not one list of JSON.
func Bracketed(head string) bool {
	if !strings.ContainsAny(head, "[{(") {
		return false
	} else if strings.Contains(head, `\begin{`) {
		return wrapping().FindString(head) != ""
	}
	text := unwrap(head)
	first := strings.IndexFunc(text, func(r rune) bool { return !strings.ContainsRune("[{( \t\n", r) })
	if first < 1 || !strings.ContainsAny(text[:1], "[{(") || !entry().MatchString(text[first:]) {
		return false
	}
	depth, deepest := 0, 0
	for i := range len(text) {
		if strings.ContainsAny(text[i:i+1], "[{(") {
			depth++
		} else if strings.ContainsAny(text[i:i+1], "]})") {
			depth--
		}
		if deepest = max(deepest, depth); depth == 0 && i < len(text)-1 {
			return false
		}
	}
	return deepest > 1 || strings.ContainsAny(text, ";/\n") || !strings.Contains(text, ",")
}

// Meant reports whether a name, which no file has, was meant as a matrix.
func Meant(name string) bool {
	rows, err := parse(name)
	return Bracketed(name) || (strings.Contains(name, ";") || strings.Contains(name, " / ")) && strings.ContainsAny(name, "0123456789") ||
		err == nil && len(rows)*len(rows[0]) > 1 || strings.HasPrefix(name, "[[")
}

// Bare reports whether a whole text without brackets is a typed matrix, and not a
// table: it has fractions, or is one line with a semicolon between its rows. Where
// a column of fractions may as well be dates or names, it asks.
func Bare(in source.Input, text string) (bool, error) {
	if !strings.ContainsAny(text, ";/√(") {
		return false, nil
	}
	rows, err := parse(text)
	if err != nil {
		return false, nil //nolint:nilerr // then it is a table
	}
	oneLine := !strings.ContainsAny(strings.TrimSpace(text), "\r\n")
	if strings.Contains(text, ";") {
		return oneLine && len(rows) > 1 && len(rows[0]) > 1, nil
	}
	var whole []int // the columns of fractions alone
	for j := range rows[0] {
		switch first := rows[0][j].fraction; {
		case slices.ContainsFunc(rows, func(row []cell) bool { return row[j].fraction != first }):
			return true, nil
		case first:
			whole = append(whole, j)
		}
	}
	if whole == nil || len(whole) == len(rows[0]) {
		return whole != nil, nil
	}
	return false, in.Errorf("%w", &matrix.AmbiguityError{
		Saw:      "a whole column has entries like 1/3, and there is no header to say what they are",
		Readings: []matrix.Reading{{If: "they are fractions", Use: "Options.Format typed"}, {If: "they are dates or names", Use: "Options.Format csv"}},
	})
}

// Open reads the whole text.
func Open(ctx context.Context, in source.Input, _ options.Read) (source.Reader, error) {
	text, err := io.ReadAll(io.LimitReader(in.Reader, maxBytes+1))
	if err != nil {
		return nil, in.Errorf("%w", err)
	}
	if len(text) > maxBytes {
		return nil, in.Errorf("a matrix in brackets is limited to %s of text; save it with one row on each line, as CSV or JSON Lines", matrix.Bytes(maxBytes))
	}
	if err := run.Take(ctx, "reading "+in.Name, bytesPerByte*float64(len(text))); err != nil {
		return nil, err
	}
	rows, err := parse(string(text))
	if err != nil {
		return nil, in.Errorf("%w", err)
	}
	values := matrix.NewDense[float64](len(rows), len(rows[0]), nil)
	for i, row := range rows {
		for j, c := range row {
			values.Row(i)[j] = c.value
		}
	}
	r := source.Lend(in.Name, matrix.TableOf(values))
	r.Add(source.ReadAs(in.Name+": read "+run.Counted(values.Rows, "row")+" of "+run.Counted(values.Cols, "number"), false))
	return r, nil
}
