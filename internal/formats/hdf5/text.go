package hdf5

import (
	"bytes"
	"cmp"
	"context"
	"slices"
)

// stored returns the bytes of n values, if they fit in memory beside extra for each.
func (a *Array) stored(ctx context.Context, first, n, extra int) ([]byte, error) {
	if first < 0 || n < 0 || n > a.Len()-first {
		return nil, within(a.Path, errRange)
	}
	if err := a.afford(ctx, float64(n)*float64(a.Type.Size+extra)); err != nil {
		return nil, err
	}
	data := make([]byte, n*a.Type.Size)
	return data, within(a.Path, a.readRange(ctx, sink{memory: data, size: a.Type.Size}, first, 1))
}

// AllStrings returns all of [Array.Strings].
func AllStrings(ctx context.Context, a *Array) ([]string, error) { return a.Strings(ctx, 0, a.Len()) }

// Strings returns n strings from first on, or the names of an enum's values, where a
// value without a name is "". It does not check their encoding, or draw their memory.
func (a *Array) Strings(ctx context.Context, first, n int) ([]string, error) {
	t := a.Type
	if t.Class != String && (t.labels == nil || !t.Numeric()) {
		return nil, a.isNot("text")
	}
	data, err := a.stored(ctx, first, n, t.Size+24)
	if err != nil {
		return nil, err
	}
	texts := make([]string, n)
	if t.variable {
		return texts, a.fromHeap(ctx, texts, data)
	}
	for i := range texts {
		switch value := data[i*t.Size:][:t.Size]; {
		case t.Class != String:
			texts[i] = t.labels[string(value)]
		case t.spaces:
			texts[i] = string(bytes.TrimRight(beforeZero(value), " "))
		default:
			texts[i] = string(beforeZero(value))
		}
	}
	return texts, nil
}

// fromHeap fetches strings, each given by its length, its collection and its number there.
func (a *Array) fromHeap(ctx context.Context, texts []string, ids []byte) error {
	f := a.s.f
	id := func(i int) (size, address, number int) {
		c := f.over(ids[i*a.Type.Size:])
		return c.int(4), c.address(), c.int(4)
	}
	type place struct{ address, i int }
	places, total := make([]place, 0, len(texts)), 0
	for i := range texts {
		if size, address, _ := id(i); size > 0 && address != 0 {
			if err := f.holds(address, size); err != nil {
				return within(a.Path, err)
			}
			places, total = append(places, place{address, i}), min(total+size, huge)
		}
	}
	if err := a.afford(ctx, float64(total)+float64(len(texts))*float64(a.Type.Size+40)); err != nil {
		return err
	}
	slices.SortFunc(places, func(p, q place) int { return cmp.Compare(p.address, q.address) })
	var objects collection
	for k, p := range places {
		if k == 0 || p.address != places[k-1].address {
			var err error
			if objects, err = f.collection(p.address); cmp.Or(err, ctx.Err()) != nil {
				return within(a.Path, cmp.Or(err, ctx.Err()))
			}
		}
		size, _, number := id(p.i)
		if number >= len(objects) || len(objects[number]) != size {
			return within(a.Path, malformed("a heap of strings"))
		}
		texts[p.i] = string(beforeZero(objects[number]))
	}
	return nil
}

// collection is the objects of one block of the global heap, by their numbers.
type collection [][]byte

func (f *file) collection(address int) (collection, error) {
	return f.heaps.get(address, func() (objects collection, bytes int, err error) {
		const prefix = 16 // of the collection, and of each object
		c, err := f.marked("GCOL", address, prefix)
		if err != nil {
			return nil, 0, err
		}
		c.skip(4)
		size := c.length()
		if c, err = f.at(address+prefix, size-prefix); err != nil {
			return nil, 0, err
		}
		for len(c.rest) >= prefix {
			head := f.over(c.bytes(prefix))
			number := head.int(2)
			if number == 0 { // free space, which comes last
				break
			}
			head.skip(6)
			if number >= len(objects) {
				objects = append(objects, make(collection, number+1-len(objects))...)
			}
			objects[number] = c.padded(head.length(), 8)
		}
		return objects, size + 24*len(objects), c.check("a heap of strings")
	})
}

// Objects returns what references point to, with nil for a null reference. Their
// paths are that of the references.
func (a *Array) Objects(ctx context.Context) ([]*Object, error) {
	if a.Type.Class != Reference {
		return nil, a.isNot("references")
	}
	const objectBytes = 2000
	data, err := a.stored(ctx, 0, a.Len(), objectBytes)
	if err != nil {
		return nil, err
	}
	objects, seen := make([]*Object, a.Len()), map[int]*Object{0: nil, nowhere: nil}
	for i := range objects {
		c := a.s.f.over(data[i*a.Type.Size:])
		address := c.address()
		if _, found := seen[address]; !found {
			if seen[address], err = a.s.f.object(a.Path, address); err != nil {
				return nil, err
			}
		}
		objects[i] = seen[address]
	}
	return objects, nil
}
