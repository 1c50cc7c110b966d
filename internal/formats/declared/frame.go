package declared

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
)

// members returns the keys and values of a JSON object in order, or nil if the
// text is anything else or more.
func members(text []byte) (keys []string, values []json.RawMessage) {
	d := json.NewDecoder(bytes.NewReader(text))
	if open, err := d.Token(); err != nil || open != json.Delim('{') {
		return nil, nil
	}
	for d.More() {
		token, err := d.Token()
		key, ok := token.(string)
		var value json.RawMessage
		if err != nil || !ok || d.Decode(&value) != nil {
			return nil, nil
		}
		keys, values = append(keys, key), append(values, value)
	}
	if string(bytes.TrimSpace(text[d.InputOffset():])) != "}" {
		return nil, nil
	}
	return keys, values
}

var frameStart = run.Pattern(`^\s*\{\s*("columns"|"([^"\\]|\\.)*"\s*:\s*\{)`)

// BeginsFrame reports whether text starts as a table of pandas does.
func BeginsFrame(text []byte) bool { return frameStart().Match(text[:min(len(text), 64<<10)]) }

// FrameBytes bounds the memory that [OpenFrame] takes beside a text with so many
// cells: its copies in the decoder, as columns and as rows, and the lists of one column.
func FrameBytes(size, cells int) float64 { return 7*float64(size) + 160*float64(cells) }

// OpenFrame reads what pandas' to_json writes by default: an object of columns,
// each an object of cells by the same index. For other JSON it returns nil.
func OpenFrame(ctx context.Context, name string, text []byte, opts options.Read) (source.Reader, error) {
	in := source.Input{Name: name}
	names, series := members(text)
	if slices.Equal(names, []string{"columns", "index", "data"}) || slices.Equal(names, []string{"schema", "data"}) {
		return nil, in.Errorf("this is a table that pandas wrote with an orient of split or table; write it with to_json(orient='records', lines=True)")
	}
	if names == nil || series[0][0] != '{' {
		return nil, nil
	}
	index, _ := members(series[0])
	if index == nil || slices.ContainsFunc(opts.Expect.Names, func(name string) bool { return strings.HasPrefix(name, names[0]+".") && !slices.Contains(names, name) }) {
		return nil, nil // to a model of nested fields it is one row
	}
	rows := make([][]byte, 1+len(index))
	for i, key := range index {
		rows[1+i] = appendQuoted(nil, []byte(key))
	}
	d := table.Declared{Format: "pandas' JSON, by columns", Separator: ",", Line: 1, Typed: true, Labels: make([]bool, 1+len(names))}
	d.Labels[0] = true
	for j, column := range series {
		keys, cells := members(column)
		if !slices.Equal(keys, index) || slices.ContainsFunc(cells, func(cell json.RawMessage) bool { return cell[0] == '[' || cell[0] == '{' }) {
			return nil, nil
		}
		rows[0] = appendQuoted(append(rows[0], ','), []byte(names[j]))
		numbers := false
		for i, cell := range cells {
			if word := ""; json.Unmarshal(cell, &word) == nil { // a string or null
				cell = []byte(word)
			} else {
				numbers = numbers || cell[0] <= '9'
			}
			rows[1+i] = appendQuoted(append(rows[1+i], ','), cell)
		}
		d.Labels[1+j] = !numbers
	}
	text = bytes.Join(rows, []byte{'\n'})
	if err := run.Take(ctx, "reading "+name, float64(len(text))); err != nil {
		return nil, err
	}
	return table.OpenDeclared(ctx, source.Bytes(name, text), opts, d)
}
