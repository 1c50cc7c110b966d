// Package bridge serves the library to programs in other languages. A request is
// JSON that refers to the caller's memory, and the answer is JSON and arrays.
// python/capi exports it to C, and docs/c-interface.md describes both.
package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
)

// Handle names a call, and afterwards the model that it made. It is never 0.
type Handle uint64

// call is work that runs in the background.
type call struct {
	cancel context.CancelFunc
	done   chan struct{}

	// These are set when done is closed.
	outputs [][][]byte // the reply and then its arrays, each in pieces
	content model.Content
}

var (
	calls      sync.Map // of Handle to *call
	lastHandle atomic.Uint64
)

// Start begins a request. The buffers must stay valid until [Wait] returns true.
func Start(text []byte, buffers [][]byte) Handle {
	ctx, cancel := context.WithCancel(context.Background())
	c, h := &call{cancel: cancel, done: make(chan struct{})}, Handle(lastHandle.Add(1))
	calls.Store(h, c)
	tidy.Stop()
	go func() {
		defer close(c.done)
		defer tidy.Reset(tidyAfter)
		debug.SetPanicOnFault(true) // a buffer may be a mapped file
		j := &job{buffers: buffers, reply: reply{Values: map[string]json.RawMessage{}, Arrays: []array{}, Remarks: []remark{}}}
		var err error
		if failure := par.Catch(func() { err = j.serve(ctx, text) }); failure != nil {
			err = failure
		}
		if c.outputs = j.outputs(err); err == nil {
			c.content = j.made
		}
	}()
	return h
}

// tidy gives the garbage back to the system once the calls pause. The collector
// would wait for minutes, since it cannot see that the host needs the memory.
var tidy = func() *time.Timer {
	timer := time.AfterFunc(time.Hour, debug.FreeOSMemory)
	timer.Stop()
	return timer
}()

const tidyAfter = 5 * time.Second

func find(h Handle) *call {
	found, _ := calls.Load(h)
	c, _ := found.(*call)
	return c
}

// finished returns a call that has ended, and otherwise an empty one.
func finished(h Handle) *call {
	if c := find(h); c != nil {
		select {
		case <-c.done:
			return c
		default:
		}
	}
	return &call{}
}

// Wait reports whether a call has ended, after waiting for at most so long.
func Wait(h Handle, patience time.Duration) bool {
	c := find(h)
	if c == nil {
		return true
	}
	select {
	case <-c.done:
		return true
	case <-time.After(patience):
		return false
	}
}

// Cancel asks a call to end soon.
func Cancel(h Handle) {
	if c := find(h); c != nil {
		c.cancel()
	}
}

// Read returns the size of an output of a call that has ended, and copies it into
// dst if it fits. Output 0 is the reply, and its arrays follow.
func Read(h Handle, output int, dst []byte) (size int) {
	outputs := finished(h).outputs
	if output < 0 || output >= len(outputs) {
		return 0
	}
	for _, piece := range outputs[output] {
		size += len(piece)
	}
	if size <= len(dst) {
		for _, piece := range outputs[output] {
			dst = dst[copy(dst, piece):]
		}
	}
	return size
}

// Free forgets a call, its outputs and its model.
func Free(h Handle) {
	Cancel(h)
	calls.Delete(h)
}

// request is what a caller asks for.
type request struct {
	Op      string   `json:"op"`
	Data    *data    `json:"data"`
	Model   Handle   `json:"model"`
	Options settings `json:"options"`
	Memory  int64    `json:"memory"`
	Threads int      `json:"threads"`
	Path    path     `json:"path"`
	Out     *span    `json:"out"`
	Labels  bool     `json:"labels"`
}

// job is a request while it is served.
type job struct {
	request
	reply
	buffers [][]byte
	made    model.Content
}

// operations holds what a request can ask for.
var operations = map[string]func(*job, context.Context) error{
	"about":       (*job).about,
	"pca":         (*job).pca,
	"truncated":   (*job).truncated,
	"kpca":        (*job).kpca,
	"nmf":         (*job).nmf,
	"summarize":   (*job).summarize,
	"svd":         (*job).svd,
	"eigh":        (*job).eigh,
	"cur":         (*job).cur,
	"load":        (*job).load,
	"save":        (*job).save,
	"info":        (*job).info,
	"transform":   (*job).transform,
	"inverse":     (*job).inverse,
	"log_density": (*job).logDensity,
	"covariance":  (*job).covariance,
	"precision":   (*job).covariance,
}

func (j *job) serve(ctx context.Context, text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&j.request); err != nil {
		return badRequest("%v", err)
	}
	operation := operations[j.Op]
	switch {
	case operation == nil:
		return badRequest("there is no operation %q", j.Op)
	case j.Memory < 0:
		return matrix.OptionErrorf("Memory", "%d is negative", j.Memory)
	case j.Threads < 0:
		return matrix.OptionErrorf("Threads", "%d is negative", j.Threads)
	case run.KernelError() != nil:
		return run.KernelError()
	}
	ctx = run.Begin(ctx, limit(j.Memory))
	defer run.End(ctx)
	for _, buffer := range j.buffers {
		run.Bring(ctx, float64(len(buffer)))
	}
	return operation(j, ctx)
}

// limit cuts a limit on memory to what the system can give, because Go ends the
// process when an allocation fails. A limit of 0 is the default.
func limit(asked int64) int64 {
	usual := run.Free(context.Background())
	// The heap may grow to twice what is live.
	if room := addressSpace() / 2; room < max(asked, usual) && (asked == 0 || room < asked) {
		return max(room, 1)
	}
	return min(asked, usual/3*4)
}

func badRequest(format string, args ...any) error {
	return matrix.ShapeErrorf("bad request: %s", fmt.Sprintf(format, args...))
}

// contentOf returns the model of an earlier call, if it is a C.
func contentOf[C model.Content](h Handle, needed string) (C, error) {
	content, ok := finished(h).content.(C)
	if !ok {
		return content, &matrix.ModelError{Problem: "this takes " + needed}
	}
	return content, nil
}
