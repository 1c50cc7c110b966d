package autoencoder

import (
	"sync"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/matrix"
)

// trainingStream is the rows that are not held out, for the PCA to compare with.
type trainingStream struct {
	*dataset.Indexed
	data  *trainingSet
	spare sync.Pool // of *[]byte, for the rows as they are read
}

func newTrainingStream(data *trainingSet) *trainingStream {
	s, schema := &trainingStream{data: data}, data.schema
	schema.LabelNames = nil
	s.Indexed = dataset.NewIndexed(schema, dataset.Rows{Index: s, Threads: data.threads})
	return s
}

func (s *trainingStream) Len() int                 { return s.data.training() }
func (s *trainingStream) Remarks() []matrix.Remark { return nil }

// Locate has little to say, because every cell was checked before.
func (s *trainingStream) Locate(row, column int) string { return matrix.Table{}.Locate(row, column) }

func (s *trainingStream) ReadRows(from, to int, scratch *[]byte) (matrix.Block, error) {
	spare, ok := s.spare.Get().(*[]byte)
	if !ok {
		spare = new([]byte)
	}
	defer s.spare.Put(spare)
	first := s.data.trainingRow(from)
	block, err := s.data.index.ReadRows(first, s.data.trainingRow(to-1)+1, spare)
	if err != nil {
		return block, err
	}
	keep := func(i int) bool { return !s.data.isHeld(first + i) }
	switch m := block.Values.(type) {
	case *matrix.Dense[float64]:
		return compact(m, keep, scratch), nil
	case *matrix.Dense[float32]:
		return compact(m, keep, scratch), nil
	case *matrix.Dense[uint8]:
		return compact(m, keep, scratch), nil
	}
	return dataset.Select(matrix.Block{Values: block.Values}, keep), nil
}

// compact copies some rows into a buffer, so that a pass leaves no garbage.
func compact[T matrix.Number](m *matrix.Dense[T], keep func(i int) bool, buffer *[]byte) matrix.Block {
	kept := scratch.As[T](scratch.Carve(buffer, m.Rows*m.Cols*scratch.SizeOf[T]())[0])[:0]
	for i := range m.Rows {
		if keep(i) {
			kept = append(kept, m.Row(i)...)
		}
	}
	return matrix.Block{Values: matrix.NewDense(len(kept)/m.Cols, m.Cols, kept)}
}
