package dataset

import (
	"context"
	"encoding/binary"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/run"
)

// Labels keeps the labels of rows in a temporary file, and reads any range of them.
type Labels struct {
	ctx           context.Context
	columns, rows int
	store         scratch.Store // for each row and column, a varint length and the text
	marks         []int64       // where every markRows-th row starts
	row           []byte
}

const markRows = 512

// NewLabels returns an empty list, whose file ends with the account of ctx.
func NewLabels(ctx context.Context, columns int) *Labels {
	l := &Labels{ctx: ctx, columns: columns}
	run.Defer(ctx, l.store.Close)
	return l
}

// Add appends a row, with a text for each column.
func (l *Labels) Add(texts ...string) error {
	if l.rows%markRows == 0 {
		l.marks = append(l.marks, l.store.Size())
	}
	l.rows, l.row = l.rows+1, l.row[:0]
	for _, text := range texts[:l.columns] {
		l.row = append(binary.AppendUvarint(l.row, uint64(len(text))), text...)
	}
	_, err := l.store.Write(l.row)
	return err
}

// Len returns the number of rows.
func (l *Labels) Len() int { return l.rows }

// Finish ends the writing.
func (l *Labels) Finish() error {
	l.marks = append(l.marks, l.store.Size())
	if err := l.store.Finish(); err != nil {
		return err
	}
	return settle(l.ctx, &l.store)
}

// Read returns the columns of rows from to to, the end excluded. It is safe for concurrent use.
func (l *Labels) Read(from, to int) ([][]string, error) {
	start, end := l.marks[from/markRows], l.marks[(to+markRows-1)/markRows]
	data := make([]byte, end-start)
	if n, err := l.store.ReadAt(data, start); n < len(data) {
		return nil, unreadable(err)
	}
	columns := make([][]string, l.columns)
	for c := range columns {
		columns[c] = make([]string, to-from)
	}
	for i := -(from % markRows); i < to-from; i++ {
		for _, column := range columns {
			length, n := binary.Uvarint(data)
			if i >= 0 {
				column[i] = string(data[n:][:length])
			}
			data = data[n+int(length):]
		}
	}
	return columns, nil
}
