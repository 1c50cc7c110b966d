// Package neighbors compares rows' nearest neighbours between two spaces.
package neighbors

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// batch is how many queries share one product.
const batch = 48

// Kept returns, for each of the reduced copies of the rows of x, the share of
// the first queries rows' n nearest neighbours there that are among the n
// nearest in x, or as near as those. Distances are Euclidean. It centres all
// the matrices in place.
func Kept(ctx context.Context, threads int, x *matrix.Dense[float64], reduced []*matrix.Dense[float64], queries, n int) ([]float64, error) {
	original, spaces := newSpace(x), make([]space, len(reduced))
	for i, r := range reduced {
		spaces[i] = newSpace(r)
	}
	hits := matrix.NewDense[float64]((queries+batch-1)/batch, len(reduced), nil)
	err := par.Try(ctx, threads, hits.Rows, func(_, task int) error {
		from, to := task*batch, min((task+1)*batch, queries)
		truth, radius := original.distances(from, to), make([]float64, to-from)
		for q := range radius {
			last := nearest(truth.Row(q), n)[n-1]
			radius[q] = truth.At(q, last) + 1e-12*(original.squares[from+q]+original.squares[last])
		}
		for i, s := range spaces {
			found := s.distances(from, to)
			for q := range radius {
				for _, j := range nearest(found.Row(q), n) {
					if truth.At(q, j) <= radius[q] {
						hits.Row(task)[i]++
					}
				}
			}
		}
		return nil
	})
	shares := make([]float64, len(reduced))
	for i := range shares {
		for task := range hits.Rows {
			shares[i] += hits.At(task, i)
		}
		shares[i] /= float64(queries * n)
	}
	return shares, err
}

type space struct {
	points  *matrix.Dense[float64]
	squares []float64
}

// newSpace centres the points, so that ‖a‖² - 2a·b + ‖b‖² does not cancel.
func newSpace(points *matrix.Dense[float64]) space {
	s, mean := space{points, make([]float64, points.Rows)}, make([]float64, points.Cols)
	for i := range points.Rows {
		blas.Axpy(1/float64(points.Rows), points.Row(i), mean)
	}
	for i := range points.Rows {
		blas.Axpy(-1, mean, points.Row(i))
		s.squares[i] = blas.Dot(points.Row(i), points.Row(i))
	}
	return s
}

// distances returns the squared distances from some points to all, with a
// point's own as infinity.
func (s space) distances(from, to int) *matrix.Dense[float64] {
	d := matrix.NewDense[float64](to-from, s.points.Rows, nil)
	blas.Gemm(1, blas.N, blas.T, -2, s.points.Slice(from, to, 0, s.points.Cols), s.points, 0, d)
	for q := range d.Rows {
		row := d.Row(q)
		for j, square := range s.squares {
			row[j] += square + s.squares[from+q]
		}
		row[from+q] = math.Inf(1)
	}
	return d
}

// nearest returns the indices of the n least distances, in rising order.
func nearest(distances []float64, n int) []int {
	best := make([]int, 0, n+1)
	for j, d := range distances {
		at := len(best)
		for at > 0 && d < distances[best[at-1]] {
			at--
		}
		if at < n {
			best = slices.Insert(best, at, j)[:min(n, len(best)+1)]
		}
	}
	return best
}
