package parquet

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/eckart-go/eckart/internal/formats/columnar"
)

// cursor reads a column chunk, a page at a time. A page has a slot for each
// row or list entry, and a value for each slot that is not null.
type cursor struct {
	leaf
	*chunk
	page                     parquet.Page
	repetitions, definitions []byte
	slot, slots, value       int
	number                   func(int) float64 // of the page, once asked for
	text                     func(int) string
}

// chunk is a column in a row group.
type chunk struct {
	pages  parquet.Pages
	rows   int   // that are yet to be read
	unread int64 // slots in the pages to come
}

var (
	errShort = errors.New("a column has fewer rows than its row group")
	errLong  = errors.New("a column has more rows than its row group")
)

// passed counts rows that were read. After the last, no slot may be left.
func (c *cursor) passed(rows int) error {
	if c.rows -= rows; c.rows == 0 && (c.slot < c.slots || c.unread > 0) {
		return errLong
	}
	return nil
}

// advance makes sure that a slot is left, and reports whether one is.
func (c *cursor) advance() (bool, error) {
	for c.slot == c.slots {
		if c.page != nil {
			parquet.Release(c.page)
			c.page = nil
		}
		if c.unread <= 0 {
			return false, nil
		}
		page, err := c.pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return false, errShort
		}
		if err != nil {
			return false, err
		}
		c.unread -= page.NumValues()
		*c = cursor{
			leaf: c.leaf, chunk: c.chunk, page: page, slots: int(page.NumValues()),
			repetitions: page.RepetitionLevels(), definitions: page.DefinitionLevels(),
		}
	}
	return true, nil
}

// getter returns the function that gives a page's value i, through its dictionary if it has one.
func getter[T any](page parquet.Page, of func(encoding.Values) func(int) T) func(int) T {
	data := page.Data()
	if page.Dictionary() == nil {
		return of(data)
	}
	indices, entry := data.Int32(), of(page.Dictionary().Page().Data())
	return func(i int) T { return entry(int(indices[i])) }
}

// take fills dst from the next slots of the page.
func take[T any](c *cursor, dst []T, get *func(int) T, of func(encoding.Values) func(int) T, null T) {
	if *get == nil {
		*get = getter(c.page, of)
	}
	value := *get
	for i := range dst {
		if c.definitions != nil && c.definitions[c.slot+i] < c.defined {
			dst[i] = null
			continue
		}
		dst[i] = value(c.value)
		c.value++
	}
	c.slot += len(dst)
}

func scalars[T any](c *cursor, dst []T, get *func(int) T, of func(encoding.Values) func(int) T, null T) error {
	rows := len(dst)
	for len(dst) > 0 {
		if more, err := c.advance(); !more {
			return cmp.Or(err, errShort)
		}
		n := min(len(dst), c.slots-c.slot)
		take(c, dst[:n], get, of, null)
		dst = dst[n:]
	}
	return c.passed(rows)
}

func (c *cursor) Numbers(dst []float64) error {
	return scalars(c, dst, &c.number, c.numbers, math.NaN())
}

func (c *cursor) Texts(dst []string) error { return scalars(c, dst, &c.text, c.texts, "") }

func (c *cursor) Lists(rows int, dst *columnar.Ragged) error {
	for range rows {
		if err := c.list(dst); err != nil {
			return err
		}
		dst.Ends = append(dst.Ends, len(dst.Values))
	}
	return c.passed(rows)
}

// list appends one row, which begins at a repetition level of 0 and may span pages.
func (c *cursor) list(dst *columnar.Ragged) error {
	for begun := false; ; begun = true {
		more, err := c.advance()
		switch {
		case err != nil || begun && (!more || c.repetitions[c.slot] == 0):
			return err
		case !more:
			return errShort
		case c.definitions[c.slot] < c.listed:
			c.slot++
			return nil
		}
		n := 1 + bytes.IndexByte(c.repetitions[c.slot+1:], 0)
		if n == 0 {
			n = c.slots - c.slot
		}
		values, err := dst.Extend(n)
		if err != nil {
			return err
		}
		if !c.copyFloats(values) {
			take(c, values, &c.number, c.numbers, math.NaN())
		}
	}
}

// copyFloats is take for floats that have no dictionary and no null. It reports whether they are such.
func (c *cursor) copyFloats(dst []float64) bool {
	if c.page.Dictionary() != nil || bytes.Count(c.definitions[c.slot:][:len(dst)], []byte{c.defined}) < len(dst) {
		return false
	}
	switch data := c.page.Data(); data.Kind() {
	case encoding.Double:
		copy(dst, data.Double()[c.value:c.value+len(dst):len(data.Double())])
	case encoding.Float:
		for i, v := range data.Float()[c.value : c.value+len(dst) : len(data.Float())] {
			dst[i] = float64(v)
		}
	default:
		return false
	}
	c.slot, c.value = c.slot+len(dst), c.value+len(dst)
	return true
}
