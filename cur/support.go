package cur

import (
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/matrix"
)

// support is the columns in which a sparse matrix has entries. The zero value
// stands for all the columns of a dense one.
type support struct {
	size  int
	place []int32 // of each column among those, or -1
}

func supportOf(a matrix.Matrix) (s support) {
	sparse, ok := a.(*matrix.CSR[float64])
	if !ok {
		return s
	}
	s.place = make([]int32, sparse.Cols)
	s.place[0] = 1 // never empty
	for _, j := range sparse.Indices {
		s.place[j] = 1
	}
	for j, used := range s.place {
		if s.place[j] = -1; used == 1 {
			s.place[j] = int32(s.size)
			s.size++
		}
	}
	return s
}

// restrict returns the supported columns of a, which may live in space.
func (s support) restrict(space *matrix.CSR[float64], a matrix.Matrix) matrix.Matrix {
	switch a := a.(type) {
	case *matrix.CSR[float64]:
		return restrictSparse(space, a, s)
	case *matrix.CSR[float32]:
		return restrictSparse(space, a, s)
	}
	return a
}

func restrictSparse[T matrix.Float](dst *matrix.CSR[float64], a *matrix.CSR[T], s support) *matrix.CSR[float64] {
	if stored := a.Stored(); cap(dst.Values) < stored {
		dst.Indices, dst.Values = make([]int32, stored), make([]float64, stored)
	}
	indices, values, offsets := dst.Indices[:a.Stored()], dst.Values[:a.Stored()], append(dst.Offsets[:0], 0)
	kept := 0
	for i := range a.Rows {
		columns, row := a.Row(i)
		for t, j := range columns {
			// No branch predicts which entries stay, so all are written and the sign decides.
			place := s.place[j]
			indices[kept], values[kept] = place, float64(row[t])
			kept += int(1 + place>>31)
		}
		offsets = append(offsets, kept)
	}
	*dst = matrix.CSR[float64]{Rows: a.Rows, Cols: s.size, Offsets: offsets, Indices: indices[:kept], Values: values[:kept]}
	return dst
}

// transpose returns the supported columns of r, whose support s is, as dense rows.
func (s support) transpose(r matrix.Matrix) block {
	sparse, ok := r.(*matrix.CSR[float64])
	if !ok {
		return r.(block).Transpose()
	}
	t := matrix.NewDense[float64](s.size, sparse.Rows, nil)
	for i := range sparse.Rows {
		columns, values := sparse.Row(i)
		for at, j := range columns {
			t.Row(int(s.place[j]))[i] = values[at]
		}
	}
	return t
}

// expand returns q, which has a row for each supported column, with rows of zeros for the others.
func (s support) expand(q block) block {
	if s.place == nil {
		return q
	}
	all := matrix.NewDense[float64](len(s.place), q.Cols, nil)
	for j, place := range s.place {
		if place >= 0 {
			copy(all.Row(j), q.Row(int(place)))
		}
	}
	return all
}

// deflate takes Q Qᵀz from z, where Q is the expansion of q.
func (s support) deflate(z, q block) {
	part := matrix.NewDense[float64](s.size, z.Cols, nil)
	for j, place := range s.place {
		if place >= 0 {
			copy(part.Row(int(place)), z.Row(j))
		}
	}
	blas.Gemm(1, blas.N, blas.N, -1, q, blas.Product(1, blas.T, blas.N, q, part), 1, part)
	for j, place := range s.place {
		if place >= 0 {
			copy(z.Row(j), part.Row(int(place)))
		}
	}
}
