// Package parquet reads and writes Apache Parquet.
package parquet

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/arrow"
	"github.com/eckart-go/eckart/internal/formats/columnar"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
)

// The memory in which the library describes a column, and its chunk in a row group.
const columnBytes, chunkBytes = 1500, 1000

const footerTask = "holding its footer"

// leaf is a stored column.
type leaf struct {
	valueType
	index           int
	defined, listed byte // the definition levels of a value, and of an entry in its list
}

type file struct {
	*parquet.File
	in     source.Input
	fields []columnar.Field
	leaves []leaf // for each field
	group  int
}

// Open reads the columns of numbers, or one column of lists. It needs in.At.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	f := &file{in: in, group: -1}
	if err := f.open(ctx); err != nil {
		return nil, columnar.Damaged(in, err)
	}
	return columnar.Open(ctx, in, f, opts)
}

func (f *file) open(ctx context.Context) (err error) {
	defer columnar.Guard(&err)
	if err := checkFooter(ctx, f.in); err != nil {
		return err
	}
	if f.File, err = parquet.OpenFile(f.in.At, f.in.Size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(readBytes)); err != nil {
		return err
	}
	var elements []format.SchemaElement
	for _, e := range f.File.Metadata().Schema[1:] {
		if e.NumChildren.V == 0 && e.Type.Valid {
			elements = append(elements, e)
		}
	}
	for _, c := range f.Root().Columns() {
		f.describe(c.Name(), c, elements)
	}
	original, err := arrow.Declared(ctx, f.Metadata("ARROW:schema"))
	if err != nil {
		return err
	}
	f.declare(original)
	rows := int64(0)
	for _, group := range f.File.Metadata().RowGroups {
		if rows += group.NumRows; group.NumRows < 0 || rows < 0 {
			return errors.New("a row group has an impossible size")
		}
	}
	if rows != f.NumRows() {
		return fmt.Errorf("it announces %d rows, but its row groups have %d", f.NumRows(), rows)
	}
	if f.in.Slice != nil {
		f.in.Slice.Heeded = len(f.RowGroups()) > 1 && rows > 0
	}
	return nil
}

// declare takes over the types of Arrow that Parquet has none for.
func (f *file) declare(original []columnar.Field) {
	byName := map[string]columnar.Field{}
	for _, field := range original {
		byName[field.Name] = field
	}
	for i, field := range f.fields {
		switch was := byName[field.Name]; {
		case field.List:
			f.fields[i].Fixed = was.Fixed
		case was.Class == columnar.Coded && field.Class >= columnar.Integer:
			f.fields[i].Class, f.fields[i].Unit = was.Class, was.Unit
		case was.Zone != nil:
			f.leaves[i].zone, f.leaves[i].layout = was.Zone, columnar.ZonedLayout
		}
	}
}

// checkFooter skims the footer, and draws its memory. The library makes each
// list as long as it claims to be, and running out of memory cannot be recovered from.
func checkFooter(ctx context.Context, in source.Input) error {
	var tail [8]byte
	if _, err := in.At.ReadAt(tail[:], in.Size-8); err != nil || !strings.HasPrefix(string(tail[4:]), "PAR") {
		return errors.New("it does not end as Parquet does")
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if tail[7] == 'E' || size > in.Size-12 {
		return errors.New("its footer is encrypted, or longer than the file")
	}
	if refusal := run.Check(ctx, footerTask, float64(size)); refusal != nil {
		return cmp.Or(run.Check(ctx, footerTask, 32*float64(size)), refusal) // as it will be when decoded
	}
	footer := make([]byte, size)
	if _, err := in.At.ReadAt(footer, in.Size-8-size); err != nil {
		return err
	}
	var counted struct {
		Schema []struct{} `thrift:"2"`
		Groups []struct{} `thrift:"4"`
	}
	if _, err := decode(footer, &counted); err != nil {
		return err
	}
	fields := len(counted.Schema)
	chunks := min(float64(fields)*float64(len(counted.Groups)), float64(size))
	run.Foresee(ctx, columnar.Bytes(fields)+float64(cursorBytes*fields))
	return run.Take(ctx, footerTask, 3*float64(size)+columnBytes*float64(fields)+chunkBytes*chunks)
}

// describe adds the fields at and below a column.
func (f *file) describe(name string, c *parquet.Column, elements []format.SchemaElement) {
	children := c.Columns()
	if !c.Repeated() && len(children) > 0 && (len(children) > 1 || !children[0].Repeated()) {
		for _, child := range children {
			f.describe(name+"."+child.Name(), child, elements)
		}
		return
	}
	// A list is a chain of single children, one of which is repeated.
	var l leaf
	for {
		if c.Repeated() {
			l.listed = byte(c.MaxDefinitionLevel())
		}
		if len(c.Columns()) != 1 {
			break
		}
		c = c.Columns()[0]
	}
	field := columnar.Field{Name: name}
	if c.Leaf() && c.MaxRepetitionLevel() <= 1 {
		l.valueType, l.index, l.defined = typeOf(elements[c.Index()]), c.Index(), byte(c.MaxDefinitionLevel())
		field.Decimal, field.Label = l.decimal, l.label()
		field.Class, field.Element, field.List = l.class, l.element, c.MaxRepetitionLevel() == 1
	}
	f.fields, f.leaves = append(f.fields, field), append(f.leaves, l)
}

func (f *file) Fields() []columnar.Field { return f.fields }

func (f *file) Metadata(key string) string {
	value, _ := f.Lookup(key)
	return value
}

func (f *file) Rows() int { return int(f.NumRows()) }

func (f *file) NextRun() (int, error) {
	if f.group+1 == len(f.RowGroups()) {
		return 0, io.EOF
	}
	f.group++
	return int(f.RowGroups()[f.group].NumRows()), nil
}

func (f *file) Cursor(field int) (columnar.Cursor, error) {
	if err := f.eachPage(f.group, field, (&inspector{leaf: f.leaves[field]}).check); err != nil {
		return nil, err
	}
	l, group := f.leaves[field], f.RowGroups()[f.group]
	stored := group.ColumnChunks()[l.index]
	return &cursor{leaf: l, chunk: &chunk{pages: stored.Pages(), rows: int(group.NumRows()), unread: stored.NumValues()}}, nil
}

func (f *file) Close() error { return nil }
