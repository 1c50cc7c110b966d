package hdf5

import (
	"context"
	"fmt"
	"sync"

	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
)

// shelf keeps unpacked chunks of which a read took only a part, until later reads
// have taken the rest. So a pass unpacks each chunk once, however it is cut up.
type shelf struct {
	mutex  sync.Mutex
	chunks map[extent]*shelved
	room   int // for so many
	spare  sync.Pool
	drawn  bool
}

type shelved struct {
	key   extent
	users int
	left  int // the bytes that nobody has taken

	mutex  sync.Mutex
	filled bool
	data   []byte
}

// draw takes the buffers of one thread from the file's account, if they are large.
func (s *shelf) draw(a *Array) error {
	if a.s.chunkBytes() <= small {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.drawn {
		return nil
	}
	err := run.Take(a.s.f.ctx, fmt.Sprintf("unpacking a chunk of %q", a.Path), a.Buffers())
	s.drawn = err == nil
	return err
}

// borrow returns the place for a piece's chunk, which may be filled already.
func (s *shelf) borrow(ctx context.Context, of *storage, p piece) *shelved {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.chunks == nil {
		// Each thread may be at its own rows, and leave a band of chunks at either end.
		band := 2 * (1 + run.Threads(0))
		for i := 1; i < len(of.shape); i++ {
			band = times(band, par.Pieces(of.shape[i], of.chunk[i]))
		}
		const overhead = 200
		s.chunks, s.room = map[extent]*shelved{}, max(1, min(band, int(run.Buffers(ctx))/(of.chunkBytes()+overhead)))
	}
	chunk := s.chunks[p.extent]
	if chunk == nil {
		// Any chunk makes way: the oldest would be the worst choice for a band that does not fit.
		for _, other := range s.chunks {
			if len(s.chunks) < s.room {
				break
			}
			s.drop(other)
		}
		if chunk, _ = s.spare.Get().(*shelved); chunk == nil {
			chunk = new(shelved)
		}
		chunk.key, chunk.left, chunk.filled = p.extent, p.inside, false
		s.chunks[p.extent] = chunk
	}
	chunk.users++
	return chunk
}

// giveBack notes that so many bytes of a chunk were taken.
func (s *shelf) giveBack(chunk *shelved, bytes int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	chunk.users--
	if chunk.left -= bytes; chunk.left <= 0 {
		s.drop(chunk)
	}
}

func (s *shelf) drop(chunk *shelved) {
	if chunk.users == 0 {
		delete(s.chunks, chunk.key)
		s.spare.Put(chunk)
	}
}

// fill unpacks the chunk, unless another reader has.
func (c *shelved) fill(size int, unpack func(dst []byte) error) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.filled {
		return nil
	}
	if c.data == nil {
		c.data = make([]byte, size)
	}
	err := unpack(c.data)
	c.filled = err == nil
	return err
}
