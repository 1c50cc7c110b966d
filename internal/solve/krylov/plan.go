package krylov

import (
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// widestBlock is the width beyond which more vectors save few passes.
const widestBlock = 128

// plan fixes the sizes of an iteration. It never depends on the thread count.
type plan struct {
	product  sweep.Product // what G is
	length   int           // of a vector
	k        int           // the pairs that it is meant for
	width    int           // of a block
	capacity int           // of the basis, locked vectors included
}

func (p plan) basisRows() int { return min(p.capacity+p.width, p.length) + sweep.Width }

// side chooses between AᵀA and AAᵀ. The short side has the cheaper basis, but
// needs a last product for the right vectors, and two passes where a product is
// a pass.
func (l *lanczos) side() sweep.Product {
	_, fused := l.a.(matrix.GramOperator)
	switch {
	case l.cols <= l.rows, fused && 2*l.cols <= 3*l.rows:
		return sweep.Gram
	case fused && l.opts.FewPasses:
		k, width := l.firstSizes()
		if _, err := l.choose(sweep.Gram, k, width, width); err == nil {
			return sweep.Gram
		}
	}
	return sweep.Outer
}

// firstSizes returns the k to plan for and the best width. A narrow block needs
// the fewest vectors, and a wide one the fewest passes.
func (l *lanczos) firstSizes() (k, width int) {
	k = l.opts.K
	if k == 0 {
		k = min(32, l.rows, l.cols)
	}
	if l.opts.FewPasses {
		return k, min(max(padded(2*k), 32), widestBlock)
	}
	return k, widthInMemory(l.rows, l.cols, l.stored(), k)
}

// widthInMemory is wider for dense data that has to be fetched from beyond the
// caches, if the kernels wait for it: a few more vectors then cost little.
func widthInMemory(rows, cols, stored, k int) int {
	switch waits := kernel.Active.Skinny.OutrunMemory(); {
	case k < 12 || k < 128 && !waits || stored < cachedEntries || isSparse(rows, cols, stored):
		return sweep.Width
	case k < 64 || !waits:
		return 2 * sweep.Width
	}
	return 3 * sweep.Width
}

func (l *lanczos) firstPlan(product sweep.Product) (plan, error) {
	k, width := l.firstSizes()
	return l.choose(product, k, width, sweep.Width)
}

// capacityFor returns the best size of a basis. A large one saves a few
// products, which is worth it only if they cost much more than keeping it
// orthogonal does.
func (l *lanczos) capacityFor(length, k, width int) int {
	large := 2*k + 96 + 8*width
	if _, native := l.a.(Operator); native && !l.opts.FewPasses && length > 2*large &&
		productSeconds(l.rows, l.cols, l.stored(), width) < 8*basisSeconds(length, large/2, width) {
		return 3*k/2 + 8*width
	}
	return large
}

// choose returns the widest plan, between two widths, that fits in memory.
func (l *lanczos) choose(product sweep.Product, k, widest, narrowest int) (plan, error) {
	length, _ := product.Sides(l.rows, l.cols)
	p := plan{product: product, length: length, k: k}
	for p.width = max(widest, narrowest); p.width >= narrowest; p.width -= sweep.Width {
		least := k + 6*p.width
		if p.width == narrowest {
			least = k + 3*p.width
		}
		for capacity := l.capacityFor(length, k, p.width); capacity >= least; capacity-- {
			if p.capacity = capacity; capacity+p.width >= length {
				p.capacity = length
			}
			if l.fits(l.need(p)) {
				return p, nil
			}
		}
	}
	if a, ok := l.a.(tunable); ok && l.rough == nil && a.Shed() {
		return l.choose(product, k, widest, narrowest)
	}
	p.width = narrowest
	return p, l.afford(l.need(p))
}

func (l *lanczos) fits(bytes float64) bool { return l.afford(bytes) == nil }

// need returns the bytes that a plan takes, with the results.
func (l *lanczos) need(p plan) float64 {
	rows := float64(p.basisRows())
	values := float64(p.length)*(rows+float64(p.width+p.k)) + rows*rows
	if p.product == sweep.Outer || (p.product == sweep.Gram && l.opts.Left) {
		vectors := padded(p.k)
		if _, native := l.a.(Operator); !native {
			vectors += p.width
		}
		values += float64(l.rows+l.cols-p.length) * float64(vectors)
	}
	return 8*values + dense.EigenMemory(p.capacity, p.capacity) + l.workspace(p.product, p.width) + l.held()
}

// held returns the bytes that a new plan must fit beside: the basis that it
// replaces, and the rough product.
func (l *lanczos) held() float64 {
	if l.rough != nil {
		return l.basis.bytes() + l.rough.Bytes()
	}
	return l.basis.bytes()
}

// finalWidth is the number of vectors in each product for the other side.
func (l *lanczos) finalWidth(k int) int {
	width := max(l.width, min(padded(k), 64))
	more := l.workspace(l.product, width) - l.workspace(l.product, l.width)
	if _, native := l.a.(Operator); native && l.fits(l.need(l.plan)-l.held()+more) {
		return width
	}
	return l.width
}
