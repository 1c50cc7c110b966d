//go:build unix

// Memory runs every command and output under a small --memory, at two sizes, and
// prints the peak resident memory over the limit. A job that is refused runs
// again with the figure that the refusal named. It exits with 1 if a peak is over
// 1.2 times the limit, a figure was not enough, or a job failed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// allowed is the largest peak, as a multiple of the limit.
const allowed = 1.2

var (
	pattern = flag.String("run", "", "run the rows whose command matches this regular expression")
	program = flag.String("eckart", "", "the program to measure (default: build it)")
	folder  = flag.String("data", "", "keep the inputs in this folder (default: a temporary one)")
	threads = flag.Int("threads", 16, "the threads to ask for")
	small   = flag.Bool("small", false, "leave out the runs at ten times the rows")
	most    = flag.Float64("most", 4000, "do not try a figure above so many MB")
)

func main() {
	flag.Parse()
	if err := sweep(); err != nil {
		log.Fatal(err)
	}
}

func sweep() error {
	wanted, err := regexp.Compile(*pattern)
	if err != nil {
		return err
	}
	temporary, err := os.MkdirTemp("", "eckart-memory-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	if *folder == "" {
		*folder = temporary
	}
	if *program == "" {
		*program = filepath.Join(temporary, "eckart")
		if output, err := exec.Command("go", "build", "-o", *program, "github.com/eckart-go/eckart/cmd/eckart").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
	}
	if *program, err = filepath.Abs(*program); err != nil {
		return err
	}
	fmt.Printf("%4s %8s %8s %5s %7s %6s  %s\n", "rows", "limit", "peak", "ratio", "CPU s", "growth", "command")
	failed := 0
	for _, r := range rows {
		if !wanted.MatchString(r.command) {
			continue
		}
		ok, err := r.measure()
		if err != nil {
			return err
		}
		if !ok {
			failed++
		}
	}
	if failed > 0 {
		return fmt.Errorf("%s failed", run.Counted(failed, "row"))
	}
	return nil
}

// measure prints a row's runs, and reports whether all kept to their limits.
func (r row) measure() (ok bool, err error) {
	ok = true
	var first time.Duration // of the small size
	for _, times := range []int{1, 10} {
		if times > 1 && *small {
			break
		}
		dir, args := filepath.Join(*folder, strconv.Itoa(times)), strings.Fields(r.command)
		if err := prepare(dir, times, args); err != nil {
			return false, err
		}
		for limit, again := int64(r.limit*1e6), false; limit > 0; again = true {
			o, err := try(dir, limit, args)
			if err != nil {
				return false, err
			}
			ratio, growth := float64(o.peak)/float64(limit), ""
			if o.problem == "" && times == 1 {
				first = o.time
			} else if o.problem == "" && first > 0 {
				growth = fmt.Sprintf("%.1f", o.time.Seconds()/first.Seconds())
			}
			verdict, fault := o.judge(ratio, again, r.fails)
			fmt.Printf("%3dx %8s %8s %5.2f %7.2f %6s  %s%s\n", times, matrix.Bytes(limit), matrix.Bytes(o.peak), ratio, o.time.Seconds(), growth, r.command, verdict)
			if ok = ok && !fault; o.need <= limit || float64(o.need) > *most*1e6 {
				break
			}
			limit = o.need
		}
	}
	return ok, nil
}

// outcome is what one run did.
type outcome struct {
	peak    int64
	time    time.Duration
	problem string // the error that it printed
	need    int64  // the figure of a refusal
}

// judge words an outcome. Again says that the limit was the figure of a refusal.
func (o outcome) judge(ratio float64, again bool, fails string) (verdict string, fault bool) {
	switch {
	case ratio > allowed:
		return "  FAIL: over the limit", true
	case o.need > 0 && again:
		return "  FAIL: refused again: " + o.problem, true
	case o.need > 0:
		return "  (refused: needs " + matrix.Bytes(o.need).String() + ")", false
	case o.problem != "" && fails != "" && strings.Contains(o.problem, fails):
		return "  (bad input)", false
	case o.problem != "" || fails != "":
		return "  FAIL: " + o.problem, true
	}
	return "", false
}

var figure = regexp.MustCompile(`needs (\S+ \S+) of memory`)

// try runs the program. A child's peak starts from its parent's, which is why
// this program first gives up its garbage and forgets its own peak.
func try(dir string, limit int64, args []string) (o outcome, err error) {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // only Linux has it
	command := exec.Command(*program, append(args, "--quiet", "--memory", fmt.Sprint(limit), "--threads", fmt.Sprint(*threads))...)
	var stderr strings.Builder
	command.Dir, command.Stderr = dir, &stderr
	err = command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		_, o.problem, _ = strings.Cut(stderr.String(), "eckart: ")
		if o.problem, _, _ = strings.Cut(o.problem, "\n"); o.problem == "" {
			o.problem = err.Error()
		}
	} else if err != nil {
		return o, err
	}
	o.time = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	if o.peak = int64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss); runtime.GOOS != "darwin" { //nolint:unconvert // it has 32 bits on some systems
		o.peak *= 1024
	}
	if found := figure.FindStringSubmatch(o.problem); found != nil {
		if o.need, err = run.ParseSize(found[1]); err != nil {
			return o, err
		}
	}
	outputs, err := filepath.Glob(filepath.Join(dir, "out*"))
	for _, name := range outputs {
		err = errors.Join(err, os.RemoveAll(name))
	}
	return o, err
}
