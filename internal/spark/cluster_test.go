//go:build unix

package spark

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/eckart-go/eckart/internal/testkit"
)

// TestCluster runs testdata/checks.py, which starts a master and two workers.
func TestCluster(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a Spark cluster")
	}
	if _, err := exec.LookPath("spark-submit"); err != nil {
		testkit.Missing(t, "spark-submit")
	}
	python, images := testkit.Python(t, "pyspark, pyarrow"), testkit.FashionMNIST(t, "t10k-images-idx3-ubyte.gz")
	root, dir := testkit.Root(t), t.TempDir()
	run := func(name string, args ...string) {
		command := exec.CommandContext(t.Context(), name, args...)
		command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
		command.Dir, command.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "PYTHONPATH="+dir, "PYTHONDONTWRITEBYTECODE=1",
			"PATH="+dir+":"+os.Getenv("PATH"), testkit.BriefJVM)
		output, err := command.CombinedOutput()
		t.Logf("%s", output)
		must(t, err)
	}
	run("go", "build", "-C", root, "-o", dir, "./cmd/eckart")
	run(filepath.Join(dir, "eckart"), "spark", "module", "-o", "eckart_spark.py")
	run(python, filepath.Join(root, "internal", "spark", "testdata", "checks.py"), images)
}

// scriptAsSpark installs a shell script as spark-submit.
func scriptAsSpark(t *testing.T, script string) (home string) {
	t.Helper()
	home = t.TempDir()
	must(t, os.Mkdir(filepath.Join(home, "bin"), 0o700))
	must(t, os.WriteFile(filepath.Join(home, "bin", "spark-submit"), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	t.Setenv("SPARK_HOME", home)
	return home
}

func TestSubmitExplainsAFailedStart(t *testing.T) {
	s := Submission{WorkerBinary: os.DevNull}
	t.Setenv("SPARK_HOME", t.TempDir())
	_, err := Submit(t.Context(), s)
	wantError(t, err, "pip install")
	scriptAsSpark(t, `printf 'Traceback:\nModuleNotFoundError: No module named pyarrow\nINFO done\n'; exit 1`)
	_, err = Submit(t.Context(), s)
	wantError(t, err, "stopped: ModuleNotFoundError: No module named pyarrow; install")
}

func TestCancellingEndsAStartingSpark(t *testing.T) {
	started := filepath.Join(scriptAsSpark(t, `: > "$SPARK_HOME/started"; exec sleep 1000`), "started")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for _, err := os.Stat(started); err != nil && ctx.Err() == nil; _, err = os.Stat(started) {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
	// Submit returns only once the process has ended.
	if _, err := Submit(ctx, Submission{WorkerBinary: os.DevNull}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestADynamicProgramIsNotShipped(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux links statically")
	}
	cluster := &fileCluster{t: t, worker: "/bin/sh"}
	_, err := cluster.open(Source{Paths: []string{"a.csv"}})
	wantError(t, err, "linked dynamically")
}
