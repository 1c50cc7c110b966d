//go:build !linux

package sweep

func allocate(n int) []float64 { return make([]float64, n) }

// Release leaves data to the collector.
func Release([]float64) {}
