package ldl

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/matrix"
)

const none = -1

// vertex is a variable of the quotient graph, which stands for all the rows that
// cannot be told from it. Once eliminated it is an element: the clique of its
// neighbours.
type vertex struct {
	start            int   // of its list: elements, then variables
	elements, length int32 // of that list
	weight           int32 // the rows of a variable; 0 for any other vertex
	degree           int32 // a bound on the rows that a variable is joined to
	size             int32 // the rows in an element; 0 once it is absorbed
	outside          int32 // those that are not in the newest element
	next, previous   int32 // among the variables of a degree, or of a hash
	twin, lastTwin   int32 // the chain of the rows that it stands for
	mark             int
}

// quotient is the state of the approximate minimum degree ordering (Amestoy, Davis
// and Duff, "An approximate minimum degree ordering algorithm", 1996).
type quotient struct {
	vertices         []vertex
	lists            []int32
	members          [][]int32 // of each element
	space            []int32   // for the members of the next elements
	byDegree, byHash []int32   // the first variable of each
	least            int32     // no variable has a lower degree
	left             int32     // the rows that are not yet ordered
	stamp            int
	order            []int32
	clique, hashes   []int32
}

// minimumDegree returns the rows in an order that keeps the factor sparse. It stops
// as soon as fits refuses the bounds so far on the entries of the factor.
func minimumDegree(ctx context.Context, a *matrix.CSR[float64], fits func(least, most float64) error) ([]int32, error) {
	q, dense := newQuotient(a)
	var entries, checked float64
	for step := 0; q.left > 0; step++ {
		before := q.left
		size := float64(q.eliminate(q.lightest()))
		pivots := float64(before - q.left)
		entries += pivots * (size + (pivots+1)/2)
		// The new clique will be a full triangle of the factor.
		if sure := entries + size*size/2; sure > 1.05*checked || step%1024 == 0 {
			checked = sure
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			left := float64(q.left)
			if err := fits(sure, entries+left*(left+1)/2+float64(len(dense))*float64(a.Rows)); err != nil {
				return nil, err
			}
		}
	}
	return append(q.order, dense...), nil
}

// newQuotient leaves out the dense rows, which every step would have to scan, and
// which belong at the end in any case.
func newQuotient(a *matrix.CSR[float64]) (q *quotient, dense []int32) {
	n := a.Rows
	q = &quotient{
		vertices: make([]vertex, n), lists: make([]int32, 0, len(a.Indices)), members: make([][]int32, n),
		byDegree: slices.Repeat([]int32{none}, n+1), byHash: slices.Repeat([]int32{none}, n), order: make([]int32, 0, n),
	}
	most := int(10 * math.Sqrt(float64(n)))
	isDense := func(i int32) bool { return a.Offsets[i+1]-a.Offsets[i] > most }
	for i := range int32(n) {
		if isDense(i) {
			dense = append(dense, i)
			continue
		}
		start := len(q.lists)
		for _, j := range a.Indices[a.Offsets[i]:a.Offsets[i+1]] {
			if j != i && !isDense(j) {
				q.lists = append(q.lists, j)
			}
		}
		degree := int32(len(q.lists) - start)
		q.vertices[i] = vertex{start: start, length: degree, weight: 1, degree: degree, twin: none, lastTwin: i}
		q.link(i)
		q.left++
	}
	return q, dense
}

func (q *quotient) list(v *vertex) []int32 { return q.lists[v.start:][:v.length] }

func (q *quotient) link(i int32) {
	v := &q.vertices[i]
	if v.previous, v.next = none, q.byDegree[v.degree]; v.next != none {
		q.vertices[v.next].previous = i
	}
	q.byDegree[v.degree], q.least = i, min(q.least, v.degree)
}

func (q *quotient) unlink(v *vertex) {
	if v.next != none {
		q.vertices[v.next].previous = v.previous
	}
	if v.previous != none {
		q.vertices[v.previous].next = v.next
	} else {
		q.byDegree[v.degree] = v.next
	}
}

func (q *quotient) lightest() int32 {
	for q.byDegree[q.least] == none {
		q.least++
	}
	return q.byDegree[q.least]
}

// emit puts the rows of a variable next in the order.
func (q *quotient) emit(i int32) {
	q.left -= q.vertices[i].weight
	for q.vertices[i].weight = 0; i != none; i = q.vertices[i].twin {
		q.order = append(q.order, i)
	}
}

func (q *quotient) absorb(e int32) { q.vertices[e].size, q.members[e] = 0, nil }

// eliminate turns a variable into an element, and returns the size of that.
func (q *quotient) eliminate(p int32) (size int32) {
	pivot := &q.vertices[p]
	q.unlink(pivot)
	q.emit(p)
	q.stamp++
	q.clique, q.hashes = q.clique[:0], q.hashes[:0]
	for _, e := range q.list(pivot)[:pivot.elements] {
		q.enlist(q.members[e])
		q.absorb(e)
	}
	q.enlist(q.list(pivot)[pivot.elements:])
	q.measureOutside()
	for _, i := range q.clique {
		q.prune(i, p)
	}
	for _, hash := range q.hashes {
		q.mergeTwins(hash)
	}
	kept := q.clique[:0]
	for _, i := range q.clique {
		if weight := q.vertices[i].weight; weight > 0 {
			kept, size = append(kept, i), size+weight
		}
	}
	for _, i := range kept {
		v := &q.vertices[i]
		v.degree = int32(min(int(v.degree)+int(size), int(q.left))) - v.weight
		q.link(i)
	}
	if len(q.space) < len(kept) {
		q.space = make([]int32, max(len(kept), 1<<12))
	}
	pivot.size, q.members[p] = size, carve(&q.space, len(kept))
	copy(q.members[p], kept)
	return size
}

// enlist adds variables to the new clique.
func (q *quotient) enlist(variables []int32) {
	for _, i := range variables {
		if v := &q.vertices[i]; v.weight > 0 && v.mark != q.stamp {
			v.mark, q.clique = q.stamp, append(q.clique, i)
			q.unlink(v)
		}
	}
}

// measureOutside sets outside for each element that meets the clique.
func (q *quotient) measureOutside() {
	for _, i := range q.clique {
		v := &q.vertices[i]
		for _, e := range q.list(v)[:v.elements] {
			element := &q.vertices[e]
			if element.mark != q.stamp {
				element.mark, element.outside = q.stamp, element.size
			}
			element.outside -= v.weight
		}
	}
}

// prune replaces by p whatever that element covers in the list of variable i, and
// bounds the degree of i outside p.
func (q *quotient) prune(i, p int32) {
	v := &q.vertices[i]
	list := q.list(v)
	var kept int32
	var degree int
	var hash uint32
	for _, e := range list[:v.elements] {
		if outside := q.vertices[e].outside; outside > 0 {
			list[kept], kept, degree, hash = e, kept+1, degree+int(outside), hash+uint32(e)
		} else {
			q.absorb(e)
		}
	}
	elements := kept
	for _, j := range list[v.elements:] {
		if other := &q.vertices[j]; other.weight > 0 && other.mark != q.stamp {
			list[kept], kept, degree, hash = j, kept+1, degree+int(other.weight), hash+uint32(j)
		}
	}
	if kept == 0 { // it causes no fill
		q.emit(i)
		return
	}
	// There is room, because the list has lost p or an element that p absorbed.
	list[kept] = list[elements]
	list[elements] = p
	v.elements, v.length, v.degree = elements+1, kept+1, int32(min(int(v.degree), degree))
	hash %= uint32(len(q.byHash))
	if v.next = q.byHash[hash]; v.next == none {
		q.hashes = append(q.hashes, int32(hash))
	}
	q.byHash[hash] = i
}

// mergeTwins joins the variables of a hash whose lists are equal.
func (q *quotient) mergeTwins(hash int32) {
	for i := q.byHash[hash]; i != none; i = q.vertices[i].next {
		v := &q.vertices[i]
		if v.weight == 0 || v.next == none {
			continue
		}
		q.stamp++
		for _, j := range q.list(v) {
			q.vertices[j].mark = q.stamp
		}
		for j := v.next; j != none; j = q.vertices[j].next {
			w := &q.vertices[j]
			if w.weight > 0 && w.length == v.length &&
				!slices.ContainsFunc(q.list(w), func(x int32) bool { return q.vertices[x].mark != q.stamp }) {
				v.weight, w.weight = v.weight+w.weight, 0
				q.vertices[v.lastTwin].twin, v.lastTwin = j, w.lastTwin
			}
		}
	}
	q.byHash[hash] = none
}
