package scratch

import "golang.org/x/sys/unix"

// populate maps every page in one call, which is far cheaper than a fault for each.
const populate = unix.MAP_POPULATE
