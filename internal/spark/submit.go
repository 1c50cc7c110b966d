package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/eckart-go/eckart/matrix"
)

// Submission says how to start a driver.
type Submission struct {
	Master       string    // empty for Spark's own configuration, or else local mode
	Arguments    []string  // more options for spark-submit
	WorkerBinary string    // the build for the executors; empty for this program
	Log          io.Writer // gets all that Spark prints; may be nil
	Warn         func(...matrix.Remark)
}

const (
	installHint = "install Java 17 or later and run: pip install 'pyspark[sql]'"
	workerName  = "eckart-worker"
	// patience is how long a driver has to end by itself, and again after it is told to.
	patience = 10 * time.Second
)

// Submit starts a driver with spark-submit, and waits until it has a session.
func Submit(ctx context.Context, s Submission) (*Driver, error) {
	program, err := findSubmit()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "eckart-spark-") // only its owner can reach the socket
	if err != nil {
		return nil, err
	}
	d, err := s.start(ctx, program, folder)
	if err != nil {
		_ = os.RemoveAll(folder)
	}
	return d, err
}

func findSubmit() (string, error) {
	program := "spark-submit"
	if home := os.Getenv("SPARK_HOME"); home != "" {
		program = filepath.Join(home, "bin", program)
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s was not found; set SPARK_HOME to a Spark installation, or %s", program, installHint)
	}
	return path, nil
}

func (s Submission) start(ctx context.Context, program, folder string) (*Driver, error) {
	script, worker, address := filepath.Join(folder, "eckart_spark.py"), filepath.Join(folder, workerName), filepath.Join(folder, "s")
	if err := cmp.Or(os.WriteFile(script, []byte(Module), 0o600), s.copyWorker(worker)); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", address)
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder with a short path", err)
	}
	defer listener.Close()

	log := &driverLog{copy: cmp.Or(s.Log, io.Discard), warn: s.Warn}
	command := exec.Command(program, append(s.arguments(), fileURI(script), address, worker)...)
	command.Stdout, command.Stderr, command.WaitDelay = log, log, time.Second
	// Spark's own default, 1g, cannot hold a block of long vectors. Every other way to set this wins over it.
	command.Env = append([]string{"SPARK_DRIVER_MEMORY=4g"}, os.Environ()...)
	ownGroup(command)
	if err := command.Start(); err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	var status error
	go func() {
		status = command.Wait()
		close(ended)
		_ = listener.Close()
	}()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	channel, err := listener.Accept()
	stop := sync.OnceValue(func() error {
		defer os.RemoveAll(folder)
		wait := func() bool {
			select {
			case <-ended:
				return true
			case <-time.After(patience):
				return false
			}
		}
		if channel == nil || !wait() {
			endGroup(command.Process, false)
			wait()
		}
		endGroup(command.Process, true)
		<-ended
		return log.failure(status)
	})
	if err != nil {
		failure := stop()
		return nil, cmp.Or(ctx.Err(), failure)
	}
	return &Driver{channel: channel, stop: stop}, nil
}

// arguments returns the options of spark-submit. The driver sends the worker
// itself, because --files would take the place of the user's spark.files.
func (s Submission) arguments() []string {
	arguments := []string{"--name", "eckart", "--deploy-mode", "client"}
	if s.Master != "" {
		arguments = append(arguments, "--master", s.Master)
	}
	return append(arguments, s.Arguments...)
}

// Check refuses a driver on another machine, which could not reach this program.
func (s Submission) Check() error {
	for i, argument := range s.Arguments {
		pair := strings.Join(s.Arguments[i:min(i+2, len(s.Arguments))], "=")
		if argument == "--deploy-mode=cluster" || pair == "--deploy-mode=cluster" || strings.HasSuffix(argument, "spark.submit.deployMode=cluster") {
			return errors.New("the Spark driver must run beside this command, so its deploy mode is client; " +
				"for cluster mode, submit a job of your own that imports 'eckart spark module'")
		}
	}
	return nil
}

func fileURI(path string) string {
	path, _ = filepath.Abs(path) // it exists, so its folder is known
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
}

// copyWorker gives the binary a name that Spark's lists of files can carry.
func (s Submission) copyWorker(to string) error {
	from, err := s.WorkerBinary, error(nil)
	if from == "" {
		from, err = os.Executable()
	}
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, binary, 0o700)
}
