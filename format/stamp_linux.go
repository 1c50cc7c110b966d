package format

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// touched returns the time of a file's last change, which no program can set back.
func touched(info fs.FileInfo) time.Time { return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix()) }

// backdated reports a file that was written to, and then given its old time again.
// A new owner, mode or link also counts as a change to the system, but is harmless.
func backdated(before, now fs.FileInfo) bool {
	a, b := before.Sys().(*syscall.Stat_t), now.Sys().(*syscall.Stat_t)
	return a.Ctim != b.Ctim && a.Mode == b.Mode && a.Nlink == b.Nlink && a.Uid == b.Uid && a.Gid == b.Gid
}

// fileClock returns the earliest time that a file written now can be given.
func fileClock() time.Time {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) // every kernel that runs Go has it
	return time.Unix(now.Unix())
}
