package reshape

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/spool"
	"github.com/eckart-go/eckart/internal/run/budget"
	"github.com/eckart-go/eckart/matrix"
)

// turned reads the transpose of a reader.
type turned struct {
	source.Reader               // as stored: it still locates and remarks
	values        matrix.Stream // the transposed numbers
	copy          *spool.Spool  // where they are read from, if not from the reader
	name          string
	schema        matrix.Schema
	labels        []string
	note          string
	next          int
}

// Transpose returns the transpose of an unread reader. Its names become labels,
// and a label column becomes the names. A binary file is read across; other
// input is read to its end now, and is kept in a spool if it is dense.
func Transpose(ctx context.Context, name string, r source.Reader, opts source.Options) (source.Reader, error) {
	from := r.Schema()
	t := &turned{Reader: r, name: name, labels: from.Names}
	if stored, ok := r.(*raw.Reader); ok && stored.Turn() {
		t.values, t.schema = stored, stored.Schema()
		return t, nil
	}
	labels, err := t.absorb(ctx, opts)
	if err != nil {
		if t.copy != nil {
			t.copy.Close()
		}
		return nil, err
	}
	t.schema = t.values.Schema()
	t.schema.Element = from.Element
	if t.labels != nil {
		t.schema.LabelNames = []string{""}
	}
	if len(labels) > 0 {
		chosen := max(0, slices.IndexFunc(from.LabelNames, func(label string) bool {
			return len(opts.ID) > 0 && source.Fold(label) == source.Fold(opts.ID[0])
		}))
		t.schema.Names = labels[chosen]
		if len(labels) > 1 {
			t.note = fmt.Sprintf("%s: of its %d label columns, %q names the variables; --id chooses another", name, len(labels), from.LabelNames[chosen])
		}
	}
	return t, nil
}

// absorb reads every row, sets t.values, and returns the labels.
func (t *turned) absorb(ctx context.Context, opts source.Options) ([][]string, error) {
	limit := budget.Limit(opts.Memory) / 2
	all, err := source.Load(ctx, t.Reader, limit)
	if _, tooLarge := errors.AsType[*matrix.MemoryError](err); tooLarge || errors.Is(err, errors.ErrUnsupported) {
		if all, err = t.spool(ctx, opts, limit); t.values != nil {
			return t.copy.Labels()
		}
	}
	if err != nil {
		return nil, err
	}
	var values matrix.Matrix
	switch m := all.Values.(type) {
	case *matrix.Dense[float64]:
		values = m.Transpose()
	case *matrix.Dense[float32]:
		values = m.Transpose()
	case *matrix.Dense[uint8]:
		values = m.Transpose()
	case *matrix.Dense[int8]:
		values = m.Transpose()
	case *matrix.CSR[float64]:
		values = m.Transpose()
	case *matrix.CSR[float32]:
		values = m.Transpose()
	}
	t.values = matrix.Table{Block: matrix.Block{Values: values}}.Stream()
	return all.Labels, nil
}

// spool copies the rows. It sets t.values if they are dense, and else loads them.
func (t *turned) spool(ctx context.Context, opts source.Options, limit int64) (matrix.Block, error) {
	t.copy = spool.New(t.name, t.Reader.Schema())
	err := source.Each(ctx, t.Reader, func(b matrix.Block) error {
		if !t.copy.Schema().Sparse && t.copy.Len()+b.Len() > source.MaxColumns {
			return fmt.Errorf("%s: --transpose would make more columns of its rows than the limit of %d", t.name, source.MaxColumns)
		}
		return t.copy.Write(b)
	})
	if err == nil {
		err = t.copy.Finish(opts)
	}
	switch {
	case err != nil:
		return matrix.Block{}, err
	case t.copy.Len() == 0:
		return matrix.Block{}, fmt.Errorf("%s: it has no rows", t.name)
	case t.copy.Dense() != nil && t.copy.Dense().Turn():
		t.values = t.copy.Dense()
		return matrix.Block{}, nil
	}
	return t.copy.Load(ctx, limit)
}

func (t *turned) Schema() matrix.Schema { return t.schema }

func (t *turned) Next(ctx context.Context) (matrix.Block, error) {
	b, err := t.values.Next(ctx)
	if err == nil && t.labels != nil {
		b.Labels = [][]string{t.labels[t.next : t.next+b.Len()]}
		t.next += b.Len()
	}
	return b, err
}

func (t *turned) Rewind() error {
	t.next = 0
	return source.Rewind(t.values)
}

func (t *turned) Index() matrix.Index { return source.IndexOf(t.values) }

func (t *turned) Load(ctx context.Context, limit int64) (matrix.Block, error) {
	b, err := source.Load(ctx, t.values, limit)
	if t.labels != nil {
		b.Labels = [][]string{t.labels}
	}
	return b, err
}

func (t *turned) Locate(row, column int) string {
	if column < 0 {
		return t.name + ", column " + source.ColumnName(t.labels, row)
	}
	return t.Reader.Locate(column, row)
}

func (t *turned) Notes() []string {
	if t.note == "" {
		return t.Reader.Notes()
	}
	return append(slices.Clone(t.Reader.Notes()), t.note)
}

func (t *turned) Close() error {
	if t.copy == nil {
		return t.Reader.Close()
	}
	return errors.Join(t.copy.Close(), t.Reader.Close())
}
