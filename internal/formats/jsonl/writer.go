package jsonl

import (
	"encoding/json"
	"io"
	"math"
	"strings"

	"github.com/eckart-go/eckart/internal/formats/columnar"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/matrix"
)

// Create writes an object for each row: the labels, and then a field for each
// variable or one list of them. A list that has no name and no labels stands bare.
func Create(w io.Writer, schema matrix.Schema, opts source.WriteOptions) (source.Writer, error) {
	if schema.Names == nil || schema.Layout.Form != matrix.FormColumns {
		schema.Layout.Form = matrix.FormList
	}
	out, err := columnar.NewOutput(schema)
	if err != nil {
		return nil, err
	}
	keys, lead := make([][]byte, len(out.Names)), byte('{')
	for j, name := range out.Names {
		keys[j], lead = append(appendString([]byte{lead}, name), ':'), ','
	}
	labels := len(out.Labels)
	bare := out.List && labels == 0 && schema.Layout.List == ""
	return table.Lines(w, schema, opts, func(text []byte, b matrix.Block, i int, row []float64) []byte {
		bits := table.Bits(b.Values)
		for c, kind := range out.Labels {
			text = appendLabel(append(text, keys[c]...), kind, b.Labels[c][i])
		}
		switch {
		case bare:
			return append(table.AppendList(text, row, bits, appendNumber), '\n')
		case out.List && table.AllMissing(row):
			text = append(append(text, keys[labels]...), "null"...)
		case out.List:
			text = table.AppendList(append(text, keys[labels]...), row, bits, appendNumber)
		case len(keys) == 0:
			text = append(text, '{')
		default:
			for j, v := range row {
				text = appendNumber(append(text, keys[labels+j]...), v, bits)
			}
		}
		return append(text, "}\n"...)
	}), nil
}

func appendNumber(text []byte, v float64, bits int) []byte {
	switch {
	case math.IsNaN(v):
		return append(text, "null"...)
	case math.IsInf(v, 1): // JSON has no word for it
		return append(text, "1e999"...)
	case math.IsInf(v, -1):
		return append(text, "-1e999"...)
	}
	return table.AppendNumber(text, v, bits)
}

// appendLabel writes a label that does not fit its column's type as a string.
func appendLabel(text []byte, kind matrix.LabelType, label string) []byte {
	switch {
	case kind == matrix.LabelText:
	case label == "":
		return append(text, "null"...)
	case table.TypeOfLabel(label) != matrix.LabelText:
		return append(text, label...)
	}
	return appendString(text, label)
}

func appendString(text []byte, s string) []byte {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(append(append(text, '"'), s...), '"')
	}
	quoted, _ := json.Marshal(s) // every string has a spelling
	return append(text, quoted...)
}
