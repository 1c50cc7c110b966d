package hdf5

import "sync"

// memo keeps the structures that were used last, in two generations of about
// memoBytes each. That is why no index has to be read whole.
type memo[K comparable, V any] struct {
	mutex      sync.Mutex
	young, old map[K]sized[V]
	bytes      int // of the young
}

const memoBytes = 512 << 10

type sized[V any] struct {
	value V
	bytes int
}

// get returns the value of a key, from load if it is not kept.
func (m *memo[K, V]) get(key K, load func() (value V, bytes int, err error)) (V, error) {
	m.mutex.Lock()
	entry, young := m.young[key]
	old := false
	if !young {
		entry, old = m.old[key]
	}
	m.mutex.Unlock()
	if young {
		return entry.value, nil
	}
	if !old {
		var err error
		if entry.value, entry.bytes, err = load(); err != nil {
			return entry.value, err
		}
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.young == nil || m.bytes > memoBytes {
		m.old, m.young, m.bytes = m.young, map[K]sized[V]{}, 0
	}
	const overhead = 100
	m.young[key] = entry
	m.bytes += entry.bytes + overhead
	return entry.value, nil
}
