package scratch

import (
	"math"
	"os"
	"sync"
)

// Mapper maps parts of one file into memory, for reading, until it is closed.
type Mapper struct {
	mutex sync.Mutex
	parts map[[2]int64][]byte
}

// Of returns the Map function of an input that reads file.
func (m *Mapper) Of(file *os.File) func(offset, size int64) []byte {
	return func(offset, size int64) []byte {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		lead := offset % int64(os.Getpagesize())
		key := [2]int64{offset, size}
		if m.parts[key] == nil {
			if size == 0 || lead+size > math.MaxInt {
				return nil
			}
			part, err := mapFile(file, offset-lead, int(lead+size))
			if err != nil {
				return nil
			}
			if m.parts == nil {
				m.parts = map[[2]int64][]byte{}
			}
			m.parts[key] = part
		}
		return m.parts[key][lead:]
	}
}

// Close ends every mapping.
func (m *Mapper) Close() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, part := range m.parts {
		unmap(part)
	}
	m.parts = nil
}
