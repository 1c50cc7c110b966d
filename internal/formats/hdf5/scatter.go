package hdf5

import (
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/raw"
)

// scatter moves a piece into the sink, from src, which begins with its first value.
// If src is nil, the chunk was never written and the fill value stands for it.
func (w *worker) scatter(p piece, src []byte) error {
	w.measure(p.number)
	sides, strides := w.sides[:len(w.Shape)], w.strides
	if src == nil {
		var still [maxRank]int
		strides = still[:len(sides)]
		if src = w.s.fill; src != nil { // all elements are the same one
			copy(strides[len(w.s.shape):], w.strides[len(w.s.shape):])
			src = src[p.from%w.s.element:]
		}
	}
	// A run is as many of the last sides as have one stride, and no gap in the sink.
	outer, n, stride := len(sides), 1, w.Type.Size
	for ; outer > 0; outer-- {
		i := outer - 1
		if sides[i] > 1 {
			if w.steps[i] != n || n > 1 && strides[i] != n*stride {
				break
			}
			if n == 1 {
				stride = strides[i]
			}
		}
		n *= sides[i]
	}
	var counters [maxRank]int
	for from, at := 0, p.at; ; {
		dst := w.to.memory[at*w.to.size:][:n*w.to.size]
		if src == nil {
			clear(dst)
		} else if err := w.put(dst, src[from:], n, stride); err != nil {
			return err
		}
		i := outer - 1
		for ; i >= 0 && counters[i] == sides[i]-1; i-- {
			from, at, counters[i] = from-counters[i]*strides[i], at-counters[i]*w.steps[i], 0
		}
		if i < 0 {
			return nil
		}
		counters[i]++
		from, at = from+strides[i], at+w.steps[i]
	}
}

// put fills dst with n values that are stride bytes apart in src, which it leaves alone.
func (w *worker) put(dst, src []byte, n, stride int) error {
	size := w.Type.Size
	switch {
	case w.to.convert == nil:
		gather(dst, src, size, stride)
		return nil
	case stride == size && w.Type.Number.Big == raw.BigHost && scratch.Aligned(src, size):
		return w.to.convert(dst, src[:n*size])
	}
	const batch = 2048
	for first := 0; first < n; first += batch {
		count := min(batch, n-first)
		values := grow(&w.gathered, count*size)
		gather(values, src[first*stride:], size, stride)
		if err := w.to.convert(dst[first*w.to.size:][:count*w.to.size], values); err != nil {
			return err
		}
	}
	return nil
}

func gather(dst, src []byte, size, stride int) {
	if stride == size {
		copy(dst, src)
		return
	}
	for at, from := 0, 0; at < len(dst); at, from = at+size, from+stride {
		copy(dst[at:at+size], src[from:])
	}
}
