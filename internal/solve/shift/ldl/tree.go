package ldl

import (
	"slices"

	"github.com/eckart-go/eckart/matrix"
)

func inverse(order []int32) []int32 {
	place := make([]int32, len(order))
	for at, i := range order {
		place[i] = int32(at)
	}
	return place
}

// eliminationTree returns the parent of each column of the reordered matrix (Liu,
// "The role of elimination trees in sparse factorization", 1990).
func eliminationTree(a *matrix.CSR[float64], order []int32) []int32 {
	place := inverse(order)
	parent, ancestor := slices.Repeat([]int32{none}, a.Rows), slices.Repeat([]int32{none}, a.Rows)
	for j := range int32(a.Rows) {
		neighbours, _ := a.Row(int(order[j]))
		for _, i := range neighbours {
			for i = place[i]; i != none && i < j; {
				above := ancestor[i]
				if ancestor[i] = j; above == none {
					parent[i] = j
				}
				i = above
			}
		}
	}
	return parent
}

// postorder renumbers the columns so that each subtree is a range, which starts at
// first and ends with its root.
func postorder(order, parent []int32) (newOrder, newParent, first []int32) {
	n := len(order)
	size := make([]int32, n)
	for j, p := range parent {
		if size[j]++; p != none {
			size[p] += size[j]
		}
	}
	newOrder, newParent, first = make([]int32, n), make([]int32, n), make([]int32, n)
	place, end, roots := make([]int32, n), make([]int32, n), int32(n) // end is where the next child's range ends
	for j := n - 1; j >= 0; j-- {
		free, above := &roots, int32(none)
		if p := parent[j]; p != none {
			free, above = &end[p], place[p]
		}
		at := *free - 1
		*free -= size[j]
		place[j], end[j] = at, at
		newOrder[at], newParent[at], first[at] = order[j], above, *free
	}
	return newOrder, newParent, first
}

// countBelow returns the entries below the diagonal in each column of the factor,
// without forming it. Row i of the factor is a subtree; it adds 1 at each of its
// leaves, and takes 1 away where two of their paths meet, and at i (Gilbert, Ng and
// Peyton, "An efficient algorithm to compute row and column counts", 1994).
func countBelow(a *matrix.CSR[float64], order, parent, first []int32) []int32 {
	place, below := inverse(order), make([]int32, a.Rows)
	lastLeaf, joined := slices.Repeat([]int32{none}, a.Rows), slices.Repeat([]int32{none}, a.Rows)
	for j := range int32(a.Rows) {
		neighbours, _ := a.Row(int(order[j]))
		for _, i := range neighbours {
			if i = place[i]; i <= j || lastLeaf[i] >= first[j] {
				continue
			}
			meeting := i
			if lastLeaf[i] != none {
				meeting = root(joined, lastLeaf[i])
			}
			below[j]++
			below[meeting]--
			lastLeaf[i] = j
		}
		if joined[j] = parent[j]; parent[j] != none {
			below[parent[j]] += below[j]
		}
	}
	return below
}

// root follows links to their end, and shortens them.
func root(links []int32, i int32) int32 {
	end := i
	for links[end] != none {
		end = links[end]
	}
	for i != end {
		i, links[i] = links[i], end
	}
	return end
}

// amalgamate gathers columns into supernodes, at the price of some stored zeros
// (Ashcraft and Grimes, 1989), and returns the order that makes each a range.
func amalgamate(order, parent, below []int32) ([]int32, []supernode) {
	const freeZeros, share = 40, 16 // a small front costs more in overhead than in arithmetic
	n := len(order)
	width, zeros, joined := slices.Repeat([]int32{1}, n), make([]int, n), slices.Repeat([]int32{none}, n)
	count := n
	for j, p := range parent {
		if p == none {
			continue
		}
		w, added := int(width[j]+width[p]), int(width[j])*int(width[p]+below[p]-below[j])
		if all := zeros[j] + zeros[p] + added; all <= freeZeros+w*(w/2+int(below[p]))/share {
			width[p], zeros[p], joined[j] = int32(w), all, p
			count--
		}
	}
	nodes, number, next := make([]supernode, 0, count), make([]int32, n), make([]int32, n)
	var at int32
	for j := range n {
		if joined[j] == none {
			number[j], next[j] = int32(len(nodes)), at
			nodes = append(nodes, supernode{first: at, width: width[j], below: below[j], parent: parent[j], child: none, sibling: none})
			at += width[j]
		}
	}
	for s := range nodes {
		if node := &nodes[s]; node.parent != none {
			node.parent = number[root(joined, node.parent)]
			node.sibling, nodes[node.parent].child = nodes[node.parent].child, int32(s)
		}
	}
	newOrder := make([]int32, n)
	for j := range int32(n) {
		head := root(joined, j)
		newOrder[next[head]] = order[j]
		next[head]++
	}
	return newOrder, nodes
}
