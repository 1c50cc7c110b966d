// Package testkit holds what the tests of several packages share.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns the top folder of the module.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run inside the module")
	return ""
}

// Data returns the path of a public data file, which is kept beside the
// checkout and not in it. If the file is absent, it is [Missing].
func Data(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", "data", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the public data file "+path)
	}
	return path
}

// All reports whether every test must run, as in CI.
func All() bool { return os.Getenv("ECKART_TEST_ALL") != "" }

// Seeds returns n or, for the slow builds that run with -short, a fifth of it.
func Seeds(n uint64) uint64 {
	if testing.Short() {
		return n / 5
	}
	return n
}

// Missing skips a test for want of a program or data set that CI has, and
// fails it in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if All() {
		t.Fatalf("ECKART_TEST_ALL is set, but %s is missing", what)
	}
	t.Skipf("%s is missing", what)
}

// Python returns a Python that can import the modules: the one named by
// ECKART_PYTHON, or else python3.
func Python(t testing.TB, modules string) string {
	t.Helper()
	python := os.Getenv("ECKART_PYTHON")
	if python == "" {
		python = "python3"
	}
	if exec.CommandContext(t.Context(), python, "-c", "import "+modules).Run() != nil {
		Missing(t, "a Python with "+modules+" (name one in ECKART_PYTHON)")
	}
	return python
}

// BriefJVM is an environment entry for Java programs that end too soon to earn
// back the time spent on optimizing them.
const BriefJVM = "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

// FashionMNIST returns the path of a file of Debian's dataset-fashion-mnist,
// such as "train-images-idx3-ubyte.gz".
func FashionMNIST(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join("/usr/share/datasets/fashion-mnist", name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "Debian's dataset-fashion-mnist")
	}
	return path
}
