//go:build !purego

package kernel

import "github.com/eckart-go/eckart/matrix"

// neonTile is a Strip for one tile of all four rows and 1 to 3 whole vectors.
// The rows of a after the first start at the given offsets.
type neonTile[F, C matrix.Float] func(pairs, k int, alpha C, a []F, row1, row2, row3, aStep int, b []F, bStep int, beta C, c []C, cRow int)

// stripOf runs a tile along a strip. NEON has no masks, so a tile that is cut
// short by an edge of c goes through a copy.
func stripOf[F, C matrix.Float](t Tile, tile neonTile[F, C]) Strip[F, C] {
	return func(s Shape, alpha C, a, b []F, beta C, c []C) {
		row := func(i int) int { return min(i, s.M-1) * s.ARow }
		for j, panel := 0, 0; j < s.N; j, panel = j+t.Cols, panel+s.BPanel {
			n := min(t.Cols, s.N-j)
			pairs := (n + t.Lanes - 1) / t.Lanes
			if s.M == t.Rows && n == pairs*t.Lanes {
				tile(pairs, s.K, alpha, a, row(1), row(2), row(3), s.AStep, b[panel:], s.BStep, beta, c[j:], s.CRow)
				continue
			}
			var edge [4 * 24]C
			for i := 0; i < s.M && beta != 0; i++ {
				copy(edge[i*t.Cols:], c[i*s.CRow+j:][:n])
			}
			tile(pairs, s.K, alpha, a, row(1), row(2), row(3), s.AStep, b[panel:], s.BStep, beta, borrow(edge[:]), t.Cols)
			for i := range s.M {
				copy(c[i*s.CRow+j:][:n], edge[i*t.Cols:])
			}
		}
	}
}

// finishPanels completes packing kernels that fill only whole panels.
func finishPanels[F matrix.Float](t Products[F]) Products[F] {
	pack, centre, rest := t.pack, t.centre, panels[F](t.Tile)
	t.pack = func(k, n int, src []F, stride int, dst []F, panel int) {
		pack(k, n, src, stride, dst, panel)
		if j := n - n%rest.Cols; j < n {
			rest.pack(k, n-j, src[j:], stride, dst[j/rest.Cols*panel:], panel)
		}
	}
	if centre == nil {
		return t
	}
	t.centre = func(k, n int, src []F, stride int, dst []F, panel int, shift, scale []F) {
		centre(k, n, src, stride, dst, panel, shift, scale)
		if j := n - n%rest.Cols; j < n {
			rest.centre(k, n-j, src[j:], stride, dst[j/rest.Cols*panel:], panel, shift[j:], scale)
		}
	}
	return t
}
