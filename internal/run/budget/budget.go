// Package budget decides how much memory a piece of work may use.
package budget

import (
	"math"
	"sync"

	"github.com/eckart-go/eckart/matrix"
)

// assumedMemory stands in where the system does not tell.
const assumedMemory = 8 << 30

// memory asks the system once: that takes longer than a small decomposition.
var memory = sync.OnceValue(systemMemory)

// Limit returns requested if it is positive, and otherwise three quarters of
// the memory that the machine or its control group has.
func Limit(requested int64) int64 {
	if requested > 0 {
		return requested
	}
	total := memory()
	if total <= 0 {
		total = assumedMemory
	}
	return total / 4 * 3
}

// Check refuses a task that needs more than Limit(requested) bytes. The need
// is a float so that a product of sizes cannot overflow.
func Check(task string, need float64, requested int64) error {
	limit := Limit(requested)
	if need <= float64(limit) {
		return nil
	}
	return &matrix.MemoryError{Task: task, Need: int64(min(need, math.MaxInt64/2)), Limit: limit}
}
