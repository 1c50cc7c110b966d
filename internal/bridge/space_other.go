//go:build !linux

package bridge

import "math"

func addressSpace() int64 { return math.MaxInt64 }
