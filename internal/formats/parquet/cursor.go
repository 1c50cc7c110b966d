package parquet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/eckart-go/eckart/internal/formats/columnar"
	"github.com/eckart-go/eckart/internal/formats/source"
)

// cursor reads a column chunk, a page at a time. A page has a slot for each
// row or list entry, and a value for each slot that is not null.
type cursor struct {
	leaf
	pages                    parquet.Pages
	page                     parquet.Page
	repetitions, definitions []byte
	slot, slots, value       int
	number                   func(int) float64 // of the page, once asked for
	text                     func(int) string
}

var errShort = errors.New("a column has fewer rows than its row group")

// advance makes sure that a slot is left, and reports whether one is.
func (c *cursor) advance() (bool, error) {
	for c.slot == c.slots {
		if c.page != nil {
			parquet.Release(c.page)
			c.page = nil
		}
		page, err := c.pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		*c = cursor{
			leaf: c.leaf, pages: c.pages, page: page, slots: int(page.NumValues()),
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
	for len(dst) > 0 {
		if more, err := c.advance(); !more {
			return cmp.Or(err, errShort)
		}
		n := min(len(dst), c.slots-c.slot)
		take(c, dst[:n], get, of, null)
		dst = dst[n:]
	}
	return nil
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
	return nil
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
		from := len(dst.Values)
		if from+n > source.MaxUnpacked/8 {
			return fmt.Errorf("its lists are longer than the limit of %d values", source.MaxColumns)
		}
		dst.Values = slices.Grow(dst.Values, n)[:from+n]
		take(c, dst.Values[from:], &c.number, c.numbers, math.NaN())
	}
}
