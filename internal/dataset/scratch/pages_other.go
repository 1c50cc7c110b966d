//go:build !linux

package scratch

const populate = 0 //nolint:unused // only systems that map files use it

func askForHugePages([]byte) {}
