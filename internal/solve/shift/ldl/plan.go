// Package ldl factors a sparse symmetric matrix, less a multiple of the identity,
// as L D Lᵀ. The method is multifrontal, with pivots of order 1 and 2 that are
// delayed until they are stable (Duff and Reid, "The multifrontal solution of
// indefinite sparse symmetric linear equations", 1983). By Sylvester's law of
// inertia, D tells how many eigenvalues lie below the shift.
package ldl

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// supernode is a range of columns that are eliminated in one dense front.
type supernode struct {
	first, width, below    int32
	parent, child, sibling int32
	task                   int32
	// For each row below the columns: its place in a vector, and in the parent's front.
	rows, inParent []int32
}

func (s *supernode) size() int { return int(s.width + s.below) }

// stored returns the values and the row numbers in the panels of the supernode.
func (s *supernode) stored() (values, rows int) {
	for done := 0; done < int(s.width); done += panelWidth {
		values, rows = values+min(panelWidth, int(s.width)-done)*(s.size()-done), rows+s.size()-done
	}
	return values, rows
}

func triangle(n int) int { return n * (n + 1) / 2 }

// task is a range of supernodes for one thread. In a vector it has places of its own
// for the later rows that it touches, so that no two tasks write to one place.
type task struct {
	from, to     int32
	values, rows int     // in its panels, if no pivot is delayed
	front, stack int     // the most rows in a front, and values that wait for a parent
	shared       []int32 // the later rows
	places       int     // where their places start
}

// Plan is what the factors of a matrix share, whatever their shifts.
type Plan struct {
	// Entries and Flops are those of a factor, if no pivot is delayed.
	Entries, Flops float64
	// Bytes is the memory of one factor, and of making another.
	Bytes float64

	threads int
	place   []int32 // of each row of the matrix, in the order of elimination
	length  int     // of a vector, with the tasks' own places
	nodes   []supernode
	tasks   []task
	levels  [][]int32 // tasks that need only those of earlier levels

	// The reordered matrix: its entries right of the diagonal, with the column of
	// each in its row's front, its diagonal, and the absolute sums of its rows.
	upper          matrix.CSR[float64]
	inFront        []int32
	diagonal, sums []float64
}

// Memory returns the bytes that the ordering and the plan take, beside the factor.
func Memory(n, stored int) float64 { return 240*float64(n) + 12*float64(stored) }

// NewPlan orders and analyses a, of which both triangles are stored. It refuses a
// factor that cannot fit in memory as soon as that is plain, with a figure that is
// enough. If patient, it goes on until it knows the least such figure, unless the
// factor is vast. It draws nothing.
func NewPlan(ctx context.Context, threads int, a *matrix.CSR[float64], patient bool) (*Plan, error) {
	const vast = 1 << 29
	own := Memory(a.Rows, len(a.Values))
	fits := func(bytes float64) error { return run.Check(ctx, "the sparse factor", own+bytes) }
	if err := fits(0); err != nil {
		return nil, err
	}
	order, err := minimumDegree(ctx, a, func(least, most float64) error {
		if patient && least < vast || fits(8*least) == nil {
			return nil
		}
		return fits(48 * most) // with the fronts, which are square, and the updates
	})
	if err != nil {
		return nil, err
	}
	order, parent, first := postorder(order, eliminationTree(a, order))
	p := &Plan{threads: threads}
	order, p.nodes = amalgamate(order, parent, countBelow(a, order, parent, first))
	p.cut()
	bytes := p.measure()
	if err := fits(bytes); err != nil {
		return nil, err
	}
	p.Bytes, p.place = bytes, inverse(order)
	p.reorder(a, order)
	p.findRows()
	p.shareRows()
	return p, ctx.Err()
}

// cut makes tasks of the small subtrees, and of the chains of supernodes above them.
func (p *Plan) cut() {
	const parts, least = 32, 1 << 15
	weights := make([]float64, len(p.nodes)) // of the subtrees
	for s := range p.nodes {
		node := &p.nodes[s]
		values, _ := node.stored()
		size, below := float64(node.size()), float64(node.below)
		p.Entries, p.Flops = p.Entries+float64(values), p.Flops+(size*size*size-below*below*below)/3
		if weights[s] += float64(values); node.parent != none {
			weights[node.parent] += weights[s]
		}
	}
	limit := max(p.Entries/parts, least)
	var levels []int
	whole := true // the task so far is whole subtrees
	for s := range int32(len(p.nodes)) {
		node := &p.nodes[s]
		if s == 0 || (weights[s] > limit) != (weights[s-1] > limit) ||
			weights[s] <= limit && whole && float64(p.tasks[len(p.tasks)-1].values) >= limit/2 {
			p.tasks, levels = append(p.tasks, task{from: s}), append(levels, 0)
		}
		node.task, whole = int32(len(p.tasks)-1), node.parent == none || weights[node.parent] > limit
		t := &p.tasks[node.task]
		values, rows := node.stored()
		t.to, t.values, t.rows, t.front = s+1, t.values+values, t.rows+rows, max(t.front, node.size())
		for c := node.child; c != none; c = p.nodes[c].sibling {
			if other := p.nodes[c].task; other != node.task {
				levels[node.task] = max(levels[node.task], levels[other]+1)
			}
		}
	}
	p.levels = make([][]int32, slices.Max(levels)+1)
	for t, level := range levels {
		p.levels[level] = append(p.levels[level], int32(t))
	}
}

// stays reports whether the update from a supernode is for its own task.
func (p *Plan) stays(s *supernode) bool { return s.parent != none && p.nodes[s.parent].task == s.task }

// measure sizes the stacks, and returns the bytes of a factor and of making one,
// with all the tasks of a level at work.
func (p *Plan) measure() float64 {
	var kept, waiting, peak float64
	for _, level := range p.levels {
		var working, used float64
		for _, i := range level {
			t, stack := &p.tasks[i], 0
			for s := t.from; s < t.to; s++ {
				node := &p.nodes[s]
				for c := node.child; c != none; c = p.nodes[c].sibling {
					if update := triangle(int(p.nodes[c].below)); p.stays(&p.nodes[c]) {
						stack -= update
					} else {
						used += float64(update)
					}
				}
				if update := triangle(int(node.below)); p.stays(node) {
					stack += update
				} else {
					waiting += float64(update)
					kept += Width * float64(node.below)
				}
				t.stack = max(t.stack, stack)
			}
			kept += float64(t.values) + 1.5*float64(t.rows) + 24*float64(t.to-t.from)
			working += float64(frontValues(t.front) + t.stack)
		}
		peak, waiting = max(peak, waiting+working), waiting-used
	}
	return 8 * (kept + peak)
}

func (p *Plan) reorder(a *matrix.CSR[float64], order []int32) {
	n, half := a.Rows, len(a.Values)/2
	u := matrix.CSR[float64]{Rows: n, Cols: n, Offsets: make([]int, n+1), Indices: make([]int32, 0, half), Values: make([]float64, 0, half)}
	p.diagonal, p.sums = make([]float64, n), make([]float64, n)
	for i := range int32(n) {
		columns, values := a.Row(int(order[i]))
		for t, x := range values {
			p.sums[i] += math.Abs(x)
			if j := p.place[columns[t]]; j > i {
				u.Indices, u.Values = append(u.Indices, j), append(u.Values, x)
			} else if j == i {
				p.diagonal[i] = x
			}
		}
		u.Offsets[i+1] = len(u.Values)
	}
	p.upper, p.inFront = u, make([]int32, len(u.Values))
}

// findRows lists the rows of each front, and where in it the entries of the matrix
// and the updates from its children go.
func (p *Plan) findRows() {
	total := 0
	for s := range p.nodes {
		total += 2 * int(p.nodes[s].below)
	}
	space, seen, at := make([]int32, total), slices.Repeat([]int32{none}, len(p.place)), make([]int32, len(p.place))
	for s := range int32(len(p.nodes)) {
		node := &p.nodes[s]
		end := node.first + node.width
		from, to := p.upper.Offsets[node.first], p.upper.Offsets[end]
		rows := carve(&space, int(node.below))[:0]
		add := func(more []int32) {
			for _, i := range more {
				if i >= end && seen[i] != s {
					seen[i], rows = s, append(rows, i)
				}
			}
		}
		for c := node.child; c != none; c = p.nodes[c].sibling {
			add(p.nodes[c].rows)
		}
		add(p.upper.Indices[from:to])
		slices.Sort(rows)
		node.rows, node.inParent = rows, carve(&space, len(rows))
		for i := range node.width {
			at[node.first+i] = i
		}
		for i, row := range rows {
			at[row] = node.width + int32(i)
		}
		for t := from; t < to; t++ {
			p.inFront[t] = at[p.upper.Indices[t]]
		}
		for c := node.child; c != none; c = p.nodes[c].sibling {
			for i, row := range p.nodes[c].rows {
				p.nodes[c].inParent[i] = at[row]
			}
		}
	}
}

// shareRows gives each task its own places for later rows.
func (p *Plan) shareRows() {
	p.length = len(p.place)
	own := make([]int32, p.length)
	for i := range p.tasks {
		t := &p.tasks[i]
		t.places = p.length
		end := p.nodes[t.to-1].first + p.nodes[t.to-1].width
		for s := t.from; s < t.to; s++ {
			for at, row := range p.nodes[s].rows {
				if row < end {
					continue
				}
				if int(own[row]) < t.places {
					own[row], t.shared = int32(p.length), append(t.shared, row)
					p.length++
				}
				p.nodes[s].rows[at] = own[row]
			}
		}
	}
}

// carve cuts n elements from the start of space, or makes them if it has too few.
func carve[T any](space *[]T, n int) []T {
	if n > len(*space) {
		return make([]T, n)
	}
	part := (*space)[:n:n]
	*space = (*space)[n:]
	return part
}
