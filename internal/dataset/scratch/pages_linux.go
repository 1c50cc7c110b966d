package scratch

import "golang.org/x/sys/unix"

// populate maps every page in one call, which is far cheaper than a fault for each.
const populate = unix.MAP_POPULATE

func askForHugePages(memory []byte) {
	const hugePage = 2 << 20
	if len(memory) >= hugePage {
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // only advice
	}
}
