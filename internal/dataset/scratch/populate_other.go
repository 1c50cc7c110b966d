//go:build unix && !linux

package scratch

const populate = 0
