// Package neighbors compares rows' nearest neighbours between two spaces.
package neighbors

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// batch is how many queries share one product.
const batch = 48

// Search finds the nearest neighbours of some points among others, which come a
// block at a time. Every point is given in several spaces, of which the first is
// the true one. Distances are Euclidean.
type Search struct {
	n       int
	means   [][]float64 // of the queries, in each space
	queries []space
	nearest [][][]neighbor // for each space and query, in rising order
	seen    int
}

type neighbor struct {
	distance float64 // squared, as all are
	// truth is that in the true space; there, it includes a margin for rounding.
	truth float64
}

// Memory returns the bytes of a search for n neighbours of so many queries, with
// so many coordinates in so many spaces together.
func Memory(queries, n, coordinates, spaces int) float64 {
	return 8 * float64(queries) * (float64(coordinates) + float64(spaces)*(2*float64(n)+6))
}

// New starts a search for n neighbours. The queries are the first of the points
// to come. It centres them in place.
func New(queries []*matrix.Dense[float64], n int) *Search {
	s := &Search{n: n}
	for _, points := range queries {
		mean, lists := make([]float64, points.Cols), make([][]neighbor, points.Rows)
		for i := range points.Rows {
			blas.Axpy(1/float64(points.Rows), points.Row(i), mean)
			lists[i] = make([]neighbor, 0, n)
		}
		s.means, s.queries, s.nearest = append(s.means, mean), append(s.queries, newSpace(points, mean)), append(s.nearest, lists)
	}
	return s
}

// Add takes in the next points, and centres them in place.
func (s *Search) Add(ctx context.Context, threads int, points []*matrix.Dense[float64]) error {
	blocks, count, queries := make([]space, len(points)), points[0].Rows, len(s.nearest[0])
	for i, p := range points {
		blocks[i] = newSpace(p, s.means[i])
	}
	workers := run.Workers(ctx, threads, 2*8*batch*float64(count))
	err := par.Try(ctx, workers, par.Pieces(queries, batch), func(_, task int) error {
		from, to := task*batch, min((task+1)*batch, queries)
		truth, reduced := matrix.NewDense[float64](to-from, count, nil), matrix.NewDense[float64](to-from, count, nil)
		for i, block := range blocks {
			found := reduced
			if i == 0 {
				found = truth
			}
			s.queries[i].distances(found, from, block)
			for q := from; q < to; q++ {
				list := s.nearest[i][q]
				for j, distance := range found.Row(q - from) {
					if len(list) == s.n && distance >= list[s.n-1].distance || s.seen+j == q {
						continue
					}
					near := neighbor{distance, truth.At(q-from, j)}
					if i == 0 {
						near.truth += 1e-12 * (s.queries[0].squares[q] + block.squares[j])
					}
					list = insert(list, near, s.n)
				}
				s.nearest[i][q] = list
			}
		}
		return nil
	})
	s.seen += count
	return err
}

// insert adds a neighbour to a list of at most n, after those that are as near.
func insert(list []neighbor, near neighbor, n int) []neighbor {
	list = list[:min(len(list), n-1)]
	at := len(list)
	for at > 0 && near.distance < list[at-1].distance {
		at--
	}
	return slices.Insert(list, at, near)
}

// Kept returns, for each space but the first, the share of the neighbours there
// that are among the true ones, or as near as those.
func (s *Search) Kept() []float64 {
	var shares []float64
	for _, lists := range s.nearest[1:] {
		hits := 0
		for q, list := range lists {
			for _, near := range list {
				if near.truth <= s.nearest[0][q][s.n-1].truth {
					hits++
				}
			}
		}
		shares = append(shares, float64(hits)/float64(len(lists)*s.n))
	}
	return shares
}

type space struct {
	points  *matrix.Dense[float64]
	squares []float64
}

// newSpace centres the points, so that ‖a‖² - 2a·b + ‖b‖² does not cancel.
func newSpace(points *matrix.Dense[float64], mean []float64) space {
	s := space{points, make([]float64, points.Rows)}
	for i := range points.Rows {
		blas.Axpy(-1, mean, points.Row(i))
		s.squares[i] = blas.Dot(points.Row(i), points.Row(i))
	}
	return s
}

// distances fills d with the squared distances from some of the points, beginning
// with the given one, to those of other.
func (s space) distances(d *matrix.Dense[float64], from int, other space) {
	blas.Gemm(1, blas.N, blas.T, -2, s.points.Slice(from, from+d.Rows, 0, s.points.Cols), other.points, 0, d)
	for q := range d.Rows {
		row := d.Row(q)
		for j, square := range other.squares {
			row[j] += square + s.squares[from+q]
		}
	}
}
