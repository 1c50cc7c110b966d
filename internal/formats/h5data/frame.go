package h5data

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/hdf5"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/run"
)

// column reads some rows of a table's column as text. A missing value is empty.
type column struct {
	rows int
	read func(from, to int) ([]string, error)
}

// errNoColumn says that something is stored in a way that is not known, or is no list of simple values.
var errNoColumn = errors.New("it is not a list of text, numbers or categories")

// plainColumn returns the column of an array.
func (f *file) plainColumn(a *hdf5.Array) (column, error) {
	if len(a.Shape) != 1 {
		return column{}, errNoColumn
	}
	c := column{rows: a.Len()}
	switch t := a.Type; {
	case t.Class == hdf5.String || t.Class == hdf5.Enum:
		c.read = func(from, to int) ([]string, error) {
			texts, err := a.Strings(f.ctx, from, to-from)
			for i, text := range texts {
				texts[i] = strings.ToValidUTF8(text, "\uFFFD")
			}
			return texts, f.fail(err)
		}
	case t.Class == hdf5.Bool:
		c.read = spelled(f, a, func(v uint8) string { return strconv.FormatBool(v != 0) })
	case t.Class == hdf5.Float:
		c.read = spelled(f, a, func(v float64) string { return columns.NumberLabel(v, max(32, 8*t.Size)) })
	case t.Class == hdf5.Integer && t.Number.Kind == raw.Unsigned:
		c.read = spelled(f, a, func(v uint64) string { return strconv.FormatUint(v, 10) })
	case t.Class == hdf5.Integer:
		c.read = spelled(f, a, func(v int64) string { return strconv.FormatInt(v, 10) })
	default:
		return c, errNoColumn
	}
	return c, nil
}

func numbers[T scratch.Scalar](f *file, a *hdf5.Array, from, to int) ([]T, error) {
	values := make([]T, to-from)
	return values, f.fail(hdf5.Read(f.ctx, a, values, from, 1))
}

func spelled[T scratch.Scalar](f *file, a *hdf5.Array, spell func(T) string) func(from, to int) ([]string, error) {
	return func(from, to int) ([]string, error) {
		values, err := numbers[T](f, a, from, to)
		if err != nil {
			return nil, err
		}
		texts := make([]string, len(values))
		for i, v := range values {
			texts[i] = spell(v)
		}
		return texts, nil
	}
}

// all reads a whole column, and draws it.
func (f *file) all(c column) ([]string, error) {
	const step, header = 4096, 16
	task := "reading " + f.in.Name
	if err := run.Take(f.ctx, task, header*float64(c.rows)); err != nil {
		return nil, err
	}
	all := make([]string, 0, c.rows)
	for from := 0; from < c.rows; from += step {
		texts, err := c.read(from, min(from+step, c.rows))
		if err == nil {
			err = run.Take(f.ctx, task, dataset.TextBytes(texts)-header*float64(len(texts)))
		}
		if err != nil {
			return nil, err
		}
		all = append(all, texts...)
	}
	return all, nil
}

// categorical returns the column whose codes are places among the categories, or -1.
func (f *file) categorical(codes *hdf5.Array, categories *hdf5.Object) (column, error) {
	list, err := f.columnAt(categories, false)
	if err != nil {
		return list, err
	}
	if len(codes.Shape) != 1 || codes.Type.Class != hdf5.Integer {
		return list, errNoColumn
	}
	names, err := f.all(list)
	return column{codes.Len(), func(from, to int) ([]string, error) {
		places, err := numbers[int](f, codes, from, to)
		if err != nil {
			return nil, err
		}
		texts := make([]string, len(places))
		for i, place := range places {
			if place >= len(names) {
				return nil, f.damaged(codes.Path, "row %d has the code %d, but there are %d categories", from+i+1, place, len(names))
			} else if place >= 0 {
				texts[i] = names[place]
			}
		}
		return texts, nil
	}}, err
}

// nullable returns the column of a group with values and a mask.
func (f *file) nullable(group *hdf5.Object) (c column, err error) {
	stored, err := f.vector(group, "values")
	if err != nil {
		return c, err
	}
	mask, err := f.vector(group, "mask")
	if err != nil {
		return c, err
	}
	plain, err := f.plainColumn(stored)
	return column{plain.rows, func(from, to int) ([]string, error) {
		absent, err := numbers[uint8](f, mask, from, to)
		if err != nil {
			return nil, err
		}
		texts, err := plain.read(from, to)
		for i := range texts {
			if absent[i] != 0 {
				texts[i] = ""
			}
		}
		return texts, err
	}}, err
}

// columnAt returns a column in any of anndata's encodings, or in one that is not categorical.
func (f *file) columnAt(o *hdf5.Object, coded bool) (column, error) {
	switch {
	case o.Data != nil:
		return f.plainColumn(o.Data)
	case o.Has("mask") && o.Has("values"):
		return f.nullable(o)
	case !coded || !o.Has("codes") || !o.Has("categories"):
		return column{}, errNoColumn
	}
	codes, err := f.vector(o, "codes")
	if err != nil {
		return column{}, err
	}
	categories, err := o.Get("categories")
	if err != nil {
		return column{}, f.fail(err)
	}
	return f.categorical(codes, categories)
}

// frame is a table of anndata's: a group of columns or, before version 0.7, an array of records.
type frame struct {
	*file
	object *hdf5.Object
	top    *hdf5.Object // the AnnData object
	names  []string     // the index first
}

func (f *file) frame(top *hdf5.Object, path string) (*frame, error) {
	o, err := top.Get(path)
	if err != nil {
		return nil, f.fail(err)
	}
	t := &frame{file: f, object: o, top: top}
	if o.Data != nil {
		for _, member := range o.Data.Type.Members {
			t.names = append(t.names, member.Name)
		}
	} else if t.names, err = t.listed(); err != nil {
		return nil, f.fail(err)
	}
	if len(t.names) == 0 || t.names[0] == "" {
		return nil, f.damaged(o.Path, "it is not a table with an index")
	}
	return t, nil
}

// listed returns the columns that a group's attributes name.
func (t *frame) listed() ([]string, error) {
	index, err := t.object.Text("_index")
	if err != nil {
		return nil, err
	}
	order, err := t.object.Attr("column-order")
	if err != nil || order == nil || order.Len() == 0 {
		return []string{index}, err
	}
	others, err := hdf5.AllStrings(t.ctx, order)
	return append([]string{index}, slices.DeleteFunc(others, func(name string) bool { return name == index })...), err
}

// column returns one of the named columns, which must have so many rows.
func (t *frame) column(name string, rows int) (column, error) {
	c, err := t.find(name)
	if err == nil && c.rows != rows {
		err = t.damaged(t.object.Path, "its column %.60q has %d rows, but the matrix needs %d", name, c.rows, rows)
	} else if errors.Is(err, errNoColumn) {
		err = t.in.Errorf("%s, column %.60q: %w", t.object.Path, name, err)
	}
	return c, err
}

func (t *frame) find(name string) (c column, err error) {
	get, home, place := t.object.Column, t.top, "uns/"+name+"_categories"
	if t.object.Data == nil {
		get, home, place = t.object.Get, t.object, "__categories/"+name // version 0.7
	}
	o, err := get(name)
	if err != nil {
		return c, t.fail(err)
	}
	if o.Data == nil || o.Data.Type.Class != hdf5.Integer || !home.Has(place) {
		return t.columnAt(o, true)
	}
	categories, err := home.Get(place)
	if err != nil {
		return c, t.fail(err)
	}
	return t.categorical(o.Data, categories)
}

// whole returns all of a column, or nil if there is none of that name.
func (t *frame) whole(name string, rows int) ([]string, error) {
	if !slices.Contains(t.names, name) {
		return nil, nil
	}
	c, err := t.column(name, rows)
	if err != nil {
		return nil, err
	}
	return t.all(c)
}

// together reads several columns as labels.
func together(all ...column) func(from, to int) ([][]string, error) {
	return func(from, to int) (labels [][]string, err error) {
		labels = make([][]string, len(all))
		for i := 0; i < len(all) && err == nil; i++ {
			labels[i], err = all[i].read(from, to)
		}
		return labels, err
	}
}
