package cli

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/eckart-go/eckart/internal/testkit"
)

func TestMain(m *testing.M) {
	eckart := func() { os.Exit(Main()) }
	// This program goes by its name, and Spark's executors get it under the second.
	testscript.Main(m, map[string]func(){"eckart": eckart, "eckart-worker": eckart})
}

// TestScripts runs testdata/*.txtar. Beside the standard commands, a script has
// $EXAMPLES, the examples folder, and:
//
//	data NAME              skip unless this public data file exists; $DATA is their folder
//	exit CODE ARGS...      run eckart and want that exit code
//	stops N ARGS...        run eckart, want a stop with N readings, and run each of them
//	json PATH TOL VALUE... the numbers at a dotted path in the last JSON output start so
//	cells FILE TOL VALUE...  the numeric cells of a CSV file (or stdout) start so
//	await GLOB             wait until a file exists
//	only FILE...           the folder holds no other files
func TestScripts(t *testing.T) {
	root := testkit.Root(t)
	data := filepath.Join(root, "..", "shared", "data")
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", filepath.Join(root, "examples"))
			env.Setenv("DATA", data)
			env.Setenv("ECKART_KERNEL", os.Getenv("ECKART_KERNEL"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Values[testKey{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"data": func(ts *testscript.TestScript, _ bool, args []string) {
				if _, err := os.Stat(filepath.Join(data, args[0])); err != nil {
					if testkit.All() {
						ts.Fatalf("ECKART_TEST_ALL is set, but the public data file %s is missing", args[0])
					}
					ts.Value(testKey{}).(testscript.T).Skip("the public data file " + args[0] + " is missing")
				}
			},
			"exit": wantExit, "stops": wantStop, "json": wantJSON, "cells": wantCells, "await": await, "only": wantOnly,
		},
	})
}

type testKey struct{}

func wantExit(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec("eckart", args[1:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		code = failure.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

func wantJSON(ts *testscript.TestScript, _ bool, args []string) {
	text := json.RawMessage(ts.ReadFile("stdout"))
	for key := range strings.SplitSeq(args[0], ".") {
		if index, err := strconv.Atoi(key); err == nil {
			var list []json.RawMessage
			ts.Check(json.Unmarshal(text, &list))
			text = list[index]
			continue
		}
		var object map[string]json.RawMessage
		ts.Check(json.Unmarshal(text, &object))
		text = object[key]
	}
	wantNumbers(ts, string(text), args[1:])
}

func wantCells(ts *testscript.TestScript, _ bool, args []string) {
	wantNumbers(ts, ts.ReadFile(args[0]), args[1:])
}

// wantNumbers compares the first numbers in text with args[1:], within args[0].
func wantNumbers(ts *testscript.TestScript, text string, args []string) {
	var got []float64
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("[],\t\n", r) }) {
		if v, err := strconv.ParseFloat(field, 64); err == nil {
			got = append(got, v)
		}
	}
	tolerance, err := strconv.ParseFloat(args[0], 64)
	ts.Check(err)
	if len(args) < 2 || len(got) < len(args)-1 {
		ts.Fatalf("got %v, want %v", got, args[1:])
	}
	for i, arg := range args[1:] {
		want, err := strconv.ParseFloat(arg, 64)
		if ts.Check(err); !(math.Abs(got[i]-want) <= tolerance) {
			ts.Fatalf("number %d is %v, want %v within %v", i+1, got[i], want, tolerance)
		}
	}
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	for range 30_000 {
		if found, _ := filepath.Glob(ts.MkAbs(args[0])); found != nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	ts.Fatalf("%s did not appear", args[0])
}

func wantOnly(ts *testscript.TestScript, _ bool, args []string) {
	for _, dir := range []string{ts.MkAbs("."), ts.MkAbs(".tmp")} {
		entries, err := os.ReadDir(dir)
		ts.Check(err)
		for _, entry := range entries {
			if name := entry.Name(); name != ".tmp" && !strings.Contains(" "+strings.Join(args, " ")+" ", " "+name+" ") {
				ts.Fatalf("%s was left behind", name)
			}
		}
	}
}
