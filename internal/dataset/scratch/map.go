package scratch

import (
	"math"
	"os"
	"sync"

	"github.com/eckart-go/eckart/internal/run"
)

// Mapper maps parts of one file into memory, for reading, until it is closed.
type Mapper struct {
	mutex sync.Mutex
	parts map[[2]int64][]byte
}

// Map returns bytes of the file without copying them, or nil if it cannot.
func (m *Mapper) Map(file *os.File, offset, size int64) []byte {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	lead := offset % int64(os.Getpagesize())
	key := [2]int64{offset, size}
	if m.parts[key] == nil {
		if size == 0 || lead+size > math.MaxInt {
			return nil
		}
		run.Mapped(lead + size)
		part, err := mapFile(file, offset-lead, int(lead+size))
		if err != nil {
			run.Mapped(-lead - size)
			return nil
		}
		if m.parts == nil {
			m.parts = map[[2]int64][]byte{}
		}
		m.parts[key] = part
	}
	return m.parts[key][lead:]
}

// Close ends every mapping.
func (m *Mapper) Close() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, part := range m.parts {
		unmap(part)
		run.Mapped(-int64(len(part)))
	}
	m.parts = nil
}
