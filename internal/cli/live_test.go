//go:build unix

package cli

import (
	"bufio"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// converse starts the process, and returns what sends it text and checks the next line of its answer.
func (p *process) converse() func(send, want string) {
	p.t.Helper()
	out, err := p.StdoutPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		p.t.Fatal(err)
	}
	answers := bufio.NewReader(out)
	return func(send, want string) {
		p.t.Helper()
		_, _ = io.WriteString(p.stdin, send) // a loss shows in the answer
		if got, _ := answers.ReadString('\n'); !strings.HasSuffix(got, want+"\n") {
			p.t.Fatalf("%q was answered by %q, want ...%q", send, got, want)
		}
	}
}

func TestTransformAnswersEachRow(t *testing.T) {
	p := prepare(t, "exec eckart transform m.npz - -q -k 1")
	ask := p.converse()
	ask("1,2\n", "PC1")
	ask("", "")
	ask("1,oops\n", `""`)
	ask("3,1\n", "")
	p.stdin.Close()
	p.want("exit status 0", `warning: bad row 2: column 2: "oops" is not a number`)
}

func TestVerdictsOutliveTheRun(t *testing.T) {
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(s.String(), func(t *testing.T) {
			if signal.Ignored(s) {
				t.Skip("the tests were started with it ignored")
			}
			// A row's contributions are in their file before its verdict is given.
			line := "exec eckart outliers m.npz - -q --training -o - --contributions v.csv"
			if s == syscall.SIGINT {
				line += " --report r.html"
			}
			p := prepare(t, line)
			ask := p.converse()
			ask("3,3\n", "t2,q,outlier")
			ask("", ",0")
			ask("3\n", `bad row,"the row has 1 cell, not 2",,,1`)
			ask("90,2\n3,", ",1")
			p.send(s)
			if s == syscall.SIGINT {
				p.want("signal: interrupt", "1 bad row", "r.html", "v.csv")
			} else {
				p.want("signal: killed", "bad row 2", "v.csv")
			}
			if kept, _ := os.ReadFile(filepath.Join(p.Dir, "v.csv")); strings.Count(string(kept), "\n") != 4 {
				t.Errorf("the file has %q", kept)
			}
		})
	}
}
