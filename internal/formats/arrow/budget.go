package arrow

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/eckart-go/eckart/internal/formats/columnar"
	"github.com/eckart-go/eckart/internal/run"
)

// metadataCopies is how many times larger than their description are the
// library's fields and arrays.
const metadataCopies = 12

const task = "holding a record batch"

// budget draws the memory of the dictionaries and of the largest batch, which the
// library holds whole.
type budget struct {
	ctx          context.Context
	dictionaries map[int64]float64 // by ID
	kept         float64           // the schema and the dictionaries
	largest      float64
	drawn        float64
	fields       int
}

func (m message) bytes(unpacked float64) float64 {
	return float64(m.body) + unpacked + metadataCopies*float64(m.metadata)
}

// note counts a message.
func (b *budget) note(m message, unpacked float64) {
	size := m.bytes(unpacked)
	switch {
	case m.kind == isBatch:
		b.largest = max(b.largest, size)
	case m.kind != isDictionary:
		b.kept, b.fields = b.kept+size, m.fields
	case m.delta: // it is copied to the end of the rest
		b.kept, b.dictionaries[m.id] = b.kept+2*size, b.dictionaries[m.id]+2*size
	default:
		b.kept, b.dictionaries[m.id] = b.kept+size-b.dictionaries[m.id], size
	}
}

// draw takes what has been noted and is not yet drawn.
func (b *budget) draw() error {
	more := max(0, b.kept+b.largest-b.drawn)
	if more > 0 {
		run.Foresee(b.ctx, columnar.Bytes(b.fields))
	}
	err := run.Take(b.ctx, task, more)
	if err == nil {
		b.drawn += more
	}
	return err
}

// fits is for the body of a message that is yet to be noted.
func (b *budget) fits(m message) error {
	return run.Check(b.ctx, task, m.bytes(0)+b.kept-b.drawn)
}

// read returns the next bytes of r. A large claim is believed only as far as the
// bytes come, at first.
func (b *budget) read(r io.Reader, size int64) ([]byte, error) {
	first := make([]byte, min(size, 1<<20))
	if _, err := io.ReadFull(r, first); err != nil || int64(len(first)) == size {
		return first, cutShort(err)
	}
	if err := run.Check(b.ctx, task, float64(size)+b.kept-b.drawn); err != nil {
		return nil, err
	}
	all := append(make([]byte, 0, size), first...)[:size]
	_, err := io.ReadFull(r, all[len(first):])
	return all, cutShort(err)
}

// Allocate and Reallocate stop a damaged size from exhausting memory, should one
// escape the checks. A panic is the only way to fail that the interface leaves.
func (b *budget) Allocate(size int) []byte { return b.Reallocate(size, nil) }

func (b *budget) Reallocate(size int, old []byte) []byte {
	if float64(size) > b.drawn+4096 {
		panic(errMetadata)
	}
	return memory.DefaultAllocator.Reallocate(size, old)
}

func (*budget) Free([]byte) {}
