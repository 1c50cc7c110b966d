//go:build !linux && !darwin

package run

func systemMemory() int64 { return 0 }
