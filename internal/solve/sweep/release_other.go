//go:build !linux

package sweep

// Release leaves data to the collector.
func Release([]float64) {}
