//go:build !linux && !darwin

package budget

func systemMemory() int64 { return 0 }
