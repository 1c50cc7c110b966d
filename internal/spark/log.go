package spark

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// driverLog takes what spark-submit prints, and keeps the line that says why
// it failed.
type driverLog struct {
	copy io.Writer
	warn func(...matrix.Remark)

	partial     []byte
	cause, last string
	waiting     bool
}

// failurePattern matches the first line of a Java or Python exception, and an
// error in Spark's log or from its launcher.
var failurePattern = run.Pattern(`^(?:Exception in thread "\w+" |: )?(?:[\w$]+\.)*(\w*(?:Exception|Error): .+)| ERROR \w+: (.+)`)

func (l *driverLog) Write(p []byte) (int, error) {
	const longest = 1000
	_, _ = l.copy.Write(p) // a log that cannot be kept is no reason to stop the job
	for piece := range bytes.Lines(p) {
		l.partial = append(l.partial, piece[:min(len(piece), longest-len(l.partial))]...)
		if piece[len(piece)-1] == '\n' {
			l.take(strings.TrimSpace(string(l.partial)))
			l.partial = l.partial[:0]
		}
	}
	return len(p), nil
}

func (l *driverLog) take(line string) {
	if strings.Contains(line, "Initial job has not accepted any resources") && !l.waiting && l.warn != nil {
		l.waiting = true
		l.warn(matrix.Warning.Remark("spark-waiting", "Spark is waiting for executors; check that workers are registered and have the cores and memory asked for"))
	}
	l.last = cmp.Or(line, l.last)
	if match := failurePattern().FindStringSubmatch(line); match != nil && l.cause == "" {
		l.cause = match[1] + match[2]
	}
}

// failure explains a driver that ended before it was told to.
func (l *driverLog) failure(status error) error {
	cause, cure := cmp.Or(l.cause, l.last, fmt.Sprint(status)), "Options.Log keeps all that Spark printed"
	if strings.Contains(cause, "No module named") || strings.Contains(cause, "JAVA_HOME") {
		cure = installHint
	}
	return fmt.Errorf("the Spark driver stopped: %s; %s", strings.TrimSuffix(cause, "."), cure)
}
