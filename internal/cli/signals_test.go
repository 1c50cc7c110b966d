//go:build unix

package cli

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// process is the command as a child, in a folder of its own with a model m.npz.
type process struct {
	*exec.Cmd
	t      *testing.T
	stdin  io.WriteCloser
	stderr bytes.Buffer
}

var manyRows = strings.Repeat("1,2\n3,1\n4,7\n9,3\n", 25_000)

// prepare returns the process of a line of shell that ends in an exec.
func prepare(t *testing.T, line string) *process {
	t.Helper()
	t.Parallel()
	p := &process{Cmd: exec.Command("sh", "-c", "printf '1,2\\n3,1\\n4,7\\n' | eckart pca - -q --model m.npz >/dev/null; "+line), t: t}
	p.Dir, p.Stderr = t.TempDir(), &p.stderr
	var err error
	if p.stdin, err = p.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	return p
}

// feed starts the process, and returns when it has read more rows than a pipe holds.
func (p *process) feed() {
	p.t.Helper()
	if err := p.Start(); err != nil {
		p.t.Fatal(err)
	}
	_, _ = io.WriteString(p.stdin, manyRows) // it may have ended
}

// want waits for an ending, as [os.ProcessState] words it, a message and these files beside the model.
func (p *process) want(ending, message string, files ...string) {
	p.t.Helper()
	_ = p.Wait() // the state has it
	if got := p.ProcessState.String(); got != ending || !strings.Contains(p.stderr.String(), message) || message == "" && p.stderr.Len() > 0 {
		p.t.Errorf("got %s and %q, want %s and %q", got, &p.stderr, ending, message)
	}
	var left []string
	entries, _ := os.ReadDir(p.Dir)
	for _, entry := range entries {
		left = append(left, entry.Name())
	}
	if got := strings.Join(left, " "); got != strings.Join(append([]string{"m.npz"}, files...), " ") {
		p.t.Errorf("the folder holds %s", got)
	}
}

func (p *process) send(s syscall.Signal) {
	p.t.Helper()
	if err := p.Process.Signal(s); err != nil {
		p.t.Fatal(err)
	}
}

func TestEndsByTheSignal(t *testing.T) {
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(s.String(), func(t *testing.T) {
			if signal.Ignored(s) {
				t.Skip("the tests were started with it ignored")
			}
			p := prepare(t, "exec eckart transform m.npz - -q -o z.npy")
			p.feed()
			p.send(s)
			go func() { _, _ = io.WriteString(p.stdin, manyRows) }() // to wake the reader
			p.want("signal: "+s.String(), "interrupted; no output was written")
		})
	}
}

func TestIgnoredSignalsStayIgnored(t *testing.T) {
	p := prepare(t, "trap '' HUP INT; exec eckart transform m.npz - -q -o z.csv")
	p.feed()
	p.send(syscall.SIGHUP)
	p.send(syscall.SIGINT)
	_, _ = io.WriteString(p.stdin, manyRows)
	p.stdin.Close()
	p.want("exit status 0", "", "z.csv")
}

func TestClosedPipe(t *testing.T) {
	for _, c := range []struct {
		line, ending, message string
		files                 []string
	}{
		{"transform m.npz -", "signal: broken pipe", "", nil},
		{"pca -", "signal: broken pipe", "", nil},
		{"pca - --scores - --vectors v.csv", "signal: broken pipe", "no file was written", nil},
		{"pca - --vectors v.csv", "exit status 0", "", []string{"v.csv"}}, // only the summary is lost
	} {
		t.Run(c.line, func(t *testing.T) {
			p := prepare(t, "exec eckart -q "+c.line)
			syscall.ForkLock.RLock() // or the child of a parallel test could hold the reading end for a while
			r, w, err := os.Pipe()
			r.Close()
			syscall.ForkLock.RUnlock()
			if err != nil {
				t.Fatal(err)
			}
			defer w.Close()
			p.Stdout = w
			p.feed()
			p.stdin.Close()
			p.want(c.ending, c.message, c.files...)
		})
	}
}

func TestModelRewrittenDuringTheRun(t *testing.T) {
	p := prepare(t, "exec eckart transform m.npz - -q -o z.csv --pipe file")
	p.feed()
	if err := os.Truncate(filepath.Join(p.Dir, "m.npz"), 10); err != nil {
		t.Fatal(err)
	}
	p.stdin.Close()
	p.want("exit status 1", "eckart: m.npz changed while it was read")
}

// The matrix is done with when the right-hand side comes, so only the last check can see this.
func TestInputChangedAfterItsLastPass(t *testing.T) {
	p := prepare(t, "mkdir parts; yes 1,2 | head -n 100000 >parts/a.csv; exec eckart svd parts -q --solve - --solution x.csv")
	p.feed()
	if err := os.WriteFile(filepath.Join(p.Dir, "parts", "a.csv"), []byte("5,6\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	p.stdin.Close()
	p.want("exit status 1", "a.csv changed while it was read", "parts")
}
