// Command inmemory times one library call on a matrix that is already loaded,
// and prints the seconds and the answer as JSON. bench/run calls it.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

// A job sets up a call on x, for k values or, if k is 0, for all.
type job func(ctx context.Context, x matrix.Matrix, k int) (call, error)

// call is the part of a job that is timed, and the answer it leaves.
type call struct {
	run    func() error
	answer func() []float64
}

// jobs is filled by the other files, so that a new job needs only its own.
var jobs = map[string]job{}

func main() {
	log.SetFlags(0)
	k := flag.Int("k", 0, "how many values to find; 0 for all")
	repeat := flag.Bool("repeat", false, "warm up, then give the median of 0.3 s of calls")
	version := flag.Bool("version", false, "print the kernels in use")
	flag.Parse()
	if *version {
		fmt.Printf("kernel %s, %s\n", kernel.Active.Name, runtime.Version())
		return
	}
	chosen := jobs[flag.Arg(0)]
	if chosen == nil || flag.NArg() != 2 {
		log.Fatalf("usage: inmemory [-k N] [-repeat] JOB FILE, where JOB is one of %v", slices.Sorted(maps.Keys(jobs)))
	}
	if err := measure(context.Background(), chosen, flag.Arg(1), *k, *repeat); err != nil {
		log.Fatal(err)
	}
}

func measure(ctx context.Context, setUp job, path string, k int, repeat bool) error {
	reader, err := format.Open(ctx, format.Options{}, path)
	if err != nil {
		return err
	}
	defer reader.Close()
	all, err := dataset.Collect(ctx, reader)
	if err != nil {
		return err
	}
	touch(all.Values)
	c, err := setUp(ctx, all.Values, k)
	if err != nil {
		return err
	}
	var times []float64
	for total := 0.0; len(times) == 0 || repeat && total < 0.3; {
		start := time.Now()
		if err := c.run(); err != nil {
			return err
		}
		if times = append(times, time.Since(start).Seconds()); len(times) > 1 {
			total += times[len(times)-1]
		}
	}
	if repeat {
		times = times[1:]
	}
	slices.Sort(times)
	return json.NewEncoder(os.Stdout).Encode(struct {
		Seconds float64   `json:"seconds"`
		Values  []float64 `json:"values"`
	}{times[len(times)/2], c.answer()})
}

// touch reads every value, so that a mapped file is in memory before the clock
// starts, as the peers' arrays are.
func touch(x matrix.Matrix) {
	n, cols := x.Dims()
	row := make([]float64, cols)
	for i := 0; i < n && dataset.Stored(x) == n*cols; i++ {
		x.CopyRow(row, i)
	}
}
