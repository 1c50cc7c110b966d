package run

import (
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
)

func systemMemory() int64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return 0
	}
	total := int64(info.Totalram) * int64(info.Unit)
	groups, _ := os.ReadFile("/proc/self/cgroup") // absent where there are no control groups
	return cgroupLimit("/sys/fs/cgroup", string(groups), total)
}

// cgroupLimit lowers total to the tightest limit on the process's memory
// control group or any group above it, in version 1 or 2 of the interface.
func cgroupLimit(root, groups string, total int64) int64 {
	for line := range strings.Lines(groups) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && fields[1] != "memory" {
			continue
		}
		file := "memory.max"
		if fields[1] == "memory" {
			file = "memory.limit_in_bytes"
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			text, _ := os.ReadFile(path.Join(root, fields[1], group, file))
			if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
				total = min(total, limit)
			}
			if group == "/" {
				break
			}
		}
	}
	return total
}
