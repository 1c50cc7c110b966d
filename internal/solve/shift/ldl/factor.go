package ldl

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
)

// Inertia is what the pivots tell of a matrix less a shift.
type Inertia struct {
	Below int // how many eigenvalues are less than the shift
	// Growth is the largest term of the elimination, where the rows of the matrix
	// have sums of about 1. The factor is that of a matrix which differs by so many
	// roundings. It is infinite if the elimination broke down.
	Growth float64
}

// Factor is S (A - shift I) S = L D Lᵀ, for a diagonal S that evens out the rows.
// It is not safe for concurrent use.
type Factor struct {
	Inertia
	Excess float64 // the bytes that delayed pivots took, beyond [Plan.Bytes]

	plan   *Plan
	scale  []float64 // S, in the order of the matrix
	panels [][]panel // by task
	x      []lanes
	work   [][]lanes // by task
}

// Factor factors the matrix less shift times the identity.
func (p *Plan) Factor(ctx context.Context, shift float64) (*Factor, error) {
	f, err := p.eliminate(ctx, shift, true)
	if err != nil {
		return nil, err
	}
	f.scale = make([]float64, len(p.place))
	for i, at := range p.place {
		f.scale[i] = p.scale(int(at), shift)
	}
	return f, nil
}

func (p *Plan) scale(at int, shift float64) float64 {
	return 1 / math.Sqrt(max(p.sums[at]+math.Abs(shift), tiny*tiny))
}

// Inertia is Factor for the pivots alone, which needs little memory.
func (p *Plan) Inertia(ctx context.Context, shift float64) (Inertia, error) {
	f, err := p.eliminate(ctx, shift, false)
	if err != nil {
		return Inertia{}, err
	}
	return f.Inertia, nil
}

var errCrowded = errors.New("ldl: too many pivots were delayed")

// eliminate lowers its standard for pivots if too many are delayed. That happens
// near a value that is repeated many times, as in a graph with many leaves.
func (p *Plan) eliminate(ctx context.Context, shift float64, keep bool) (*Factor, error) {
	scale := make([]float64, len(p.sums))
	for at := range scale {
		scale[at] = p.scale(at, shift)
	}
	for _, threshold := range []float64{0.05, 1e-4, 1e-8, 0} {
		e := elimination{
			Plan: p, shift: shift, threshold: threshold, scale: scale, keep: keep,
			spare: float64(run.Free(ctx)) / 2, updates: make([]update, len(p.nodes)),
		}
		if f, err := e.run(ctx); !errors.Is(err, errCrowded) {
			return f, err
		}
	}
	return &Factor{Inertia: Inertia{Growth: math.Inf(1)}}, nil
}

// elimination is one attempt at a factor.
type elimination struct {
	*Plan
	shift, threshold float64
	scale            []float64
	keep             bool
	spare            float64  // the bytes for delayed pivots
	updates          []update // by supernode, until its parent has used it
}

// update is what is left of a front: the packed upper triangle of its delayed rows
// and the rows below.
type update struct {
	delayed []int32
	values  []float64
}

func (e *elimination) run(ctx context.Context) (*Factor, error) {
	parts, spaces := make([]outcome, len(e.tasks)), make([][]float64, len(e.tasks))
	if e.keep {
		e.allot(spaces)
	}
	benches := make([]bench, par.Threads(e.threads))
	for _, level := range e.levels {
		threads := max(len(benches)/len(level), 1)
		clear(benches[min(len(level), len(benches)):])
		err := par.Try(ctx, e.threads, len(level), func(worker, i int) (err error) {
			parts[level[i]], err = e.runTask(ctx, threads, &e.tasks[level[i]], spaces[level[i]], &benches[worker])
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	f := &Factor{plan: e.Plan, Inertia: Inertia{Growth: 1}}
	for _, part := range parts {
		f.Below, f.Growth, f.Excess = f.Below+part.Below, max(f.Growth, part.Growth), f.Excess+part.excess
		f.panels = append(f.panels, part.panels)
	}
	if math.IsNaN(f.Growth) {
		f.Growth = math.Inf(1)
	}
	return f, nil
}

// allot makes room for each task's panels, in pieces that are worth huge pages. One
// piece would be cleared by one thread, and page by page, if any of it had been used.
func (e *elimination) allot(spaces [][]float64) {
	const piece = 1 << 19
	starts, sizes := []int{0}, []int{0}
	for t := range e.tasks {
		if sizes[len(sizes)-1] >= piece {
			starts, sizes = append(starts, t), append(sizes, 0)
		}
		sizes[len(sizes)-1] += e.tasks[t].values
	}
	starts = append(starts, len(e.tasks))
	par.Do(e.threads, len(sizes), func(_, i int) {
		all := scratch.Make[float64](sizes[i])
		for t := starts[i]; t < starts[i+1]; t++ {
			spaces[t] = carve(&all, e.tasks[t].values)
		}
	})
}

// outcome is a task's part of a factor.
type outcome struct {
	Inertia
	panels []panel
	excess float64
}

// bench is the memory in which a thread works, kept from one task to the next
// because fresh pages cost as much as the arithmetic.
type bench []float64

// take returns n values, which hold anything. It keeps little more than the plan allows for.
func (b *bench) take(n int) []float64 {
	const slack = 1 << 15
	if len(*b) < n || len(*b) > n+n/2+slack {
		*b = scratch.Make[float64](n + n/8)
	}
	return (*b)[:n]
}

func (e *elimination) runTask(ctx context.Context, threads int, t *task, space []float64, own *bench) (outcome, error) {
	f := front{threads: threads, threshold: e.threshold, keep: e.keep}
	work := own.take(frontValues(t.front) + t.stack)
	if f.settle(&work, t.front); e.keep {
		f.valueSpace, f.rowSpace, f.panels = space, make([]int32, t.rows), make([]panel, 0, t.to-t.from)
	}
	stack := work[:0]
	spare := e.spare * (float64(t.values)/e.Entries + 1/float64(len(e.tasks))) / 2
	for s := t.from; s < t.to; s++ {
		node := &e.nodes[s]
		f.rows = f.rows[:0]
		for c := node.child; c != none; c = e.nodes[c].sibling {
			if f.rows = append(f.rows, e.updates[c].delayed...); e.stays(&e.nodes[c]) {
				stack = stack[:len(stack)-len(e.updates[c].values)]
			}
		}
		if delayed := len(f.rows); delayed > 0 {
			size := delayed + node.size()
			if delayed > 2*node.size()+512 || f.excess+16*float64(size*size-t.front*t.front) > spare {
				return outcome{}, errCrowded
			}
		}
		e.assemble(&f, node)
		if err := f.eliminate(ctx); err != nil {
			return outcome{}, err
		}
		if node.parent == none && f.done < f.summed { // only a NaN leaves a root without a pivot
			return outcome{}, errCrowded
		}
		u := update{delayed: slices.Clone(f.rows[f.done:f.summed])}
		if e.stays(node) {
			top := len(stack)
			stack = f.appendRest(stack)
			u.values = stack[top:]
		} else {
			u.values = f.appendRest(make([]float64, 0, triangle(f.size-f.done)))
		}
		e.updates[s] = u
		f.excess = 8 * float64(max(f.stored-t.values, 0))
	}
	return f.outcome, nil
}

// assemble sums a front, whose rows so far are those that the children delayed.
func (e *elimination) assemble(f *front, node *supernode) {
	delayed := len(f.rows)
	for i := range node.width {
		f.rows = append(f.rows, node.first+i)
	}
	f.summed, f.rows = len(f.rows), append(f.rows, node.rows...)
	f.reset()
	for at := range int(node.width) {
		i, row := int(node.first)+at, f.row(delayed + at)[delayed:]
		row[at] = (e.diagonal[i] - e.shift) * e.scale[i] * e.scale[i]
		for t := e.upper.Offsets[i]; t < e.upper.Offsets[i+1]; t++ {
			row[e.inFront[t]] = e.upper.Values[t] * e.scale[i] * e.scale[e.upper.Indices[t]]
		}
	}
	var next int32
	for c := node.child; c != none; c = e.nodes[c].sibling {
		places := e.nodes[c].inParent
		if delayed > 0 {
			f.places = f.places[:0]
			for range e.updates[c].delayed {
				f.places, next = append(f.places, next), next+1
			}
			for _, at := range places {
				f.places = append(f.places, at+int32(delayed))
			}
			places = f.places
		}
		values := e.updates[c].values
		for i, at := range places {
			addAt(f.row(int(at)), places[i:], values)
			values = values[len(places)-i:]
		}
		e.updates[c] = update{}
	}
}

func addAt(row []float64, places []int32, values []float64) {
	values = values[:len(places)]
	for t, at := range places {
		row[at] += values[t]
	}
}
