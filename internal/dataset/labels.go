package dataset

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/run"
)

// Labels keeps the labels of rows in a temporary file, and reads any range of them.
type Labels struct {
	ctx           context.Context
	columns, rows int
	store         scratch.Store // for each row and column, a varint length and the text
	marks         []int64       // where every markRows-th row starts
	text          []byte
}

const markRows = 512

// labelCells is about how many numbers take the memory of one short label.
const labelCells = 4

// NewLabels returns an empty list, whose file ends with the account of ctx.
func NewLabels(ctx context.Context, columns int) *Labels {
	l := &Labels{ctx: ctx, columns: columns}
	run.Defer(ctx, l.store.Close)
	return l
}

// Add appends a row, with a text for each column.
func (l *Labels) Add(texts ...string) error {
	return l.add(1, func(_, column int) string { return texts[column] })
}

func (l *Labels) add(rows int, label func(row, column int) string) error {
	if l.columns == 0 {
		return nil
	}
	l.text = l.text[:0]
	for i := range rows {
		if (l.rows+i)%markRows == 0 {
			l.marks = append(l.marks, l.store.Size()+int64(len(l.text)))
		}
		for c := range l.columns {
			text := label(i, c)
			l.text = append(binary.AppendUvarint(l.text, uint64(len(text))), text...)
		}
	}
	l.rows += rows
	_, err := l.store.Write(l.text)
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
	start := l.marks[from/markRows]
	return l.next(bufio.NewReader(io.NewSectionReader(&l.store, start, l.store.Size()-start)), from%markRows, to-from)
}

// next passes over some rows of the stored text, and returns the columns of those that follow.
func (l *Labels) next(text *bufio.Reader, skip, rows int) (columns [][]string, err error) {
	for range l.columns {
		columns = append(columns, make([]string, rows))
	}
	var label []byte
	for i := -skip; i < rows; i++ {
		for _, column := range columns {
			length, err := binary.ReadUvarint(text)
			if err == nil {
				label = slices.Grow(label[:0], int(length))[:length]
				_, err = io.ReadFull(text, label)
			}
			if err != nil {
				return nil, unreadable(err)
			}
			if i >= 0 {
				column[i] = string(label)
			}
		}
	}
	return columns, nil
}
