//go:build !linux

package format

import (
	"io/fs"
	"time"
)

func touched(info fs.FileInfo) time.Time { return info.ModTime() }

func backdated(_, _ fs.FileInfo) bool { return false }

// fileClock allows for the clock of Windows, which ticks 64 times a second.
func fileClock() time.Time { return time.Now().Add(-time.Second / 64) }
