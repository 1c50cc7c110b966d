// Package spark fits and applies models on Apache Spark. Spark schedules, fetches
// and retries; a thin PySpark driver starts the jobs that this package asks
// for; and in each task a copy of this program, as a [Worker], does the
// arithmetic. It parses files itself, and gets a DataFrame as Arrow batches.
package spark

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
)

// Module is the PySpark driver, which a user's own job can also import.
//
//go:embed eckart_spark.py
var Module string

// Driver is a running PySpark driver.
type Driver struct {
	Version string // of this build, which the workers must share

	cluster cluster
	channel io.ReadWriteCloser
	// stop ends the driver, if that is ours to do, and says why it had ended
	// if it did so by itself.
	stop func() error
}

// Attach returns the driver at the other end of a channel.
func Attach(channel io.ReadWriteCloser) *Driver {
	return &Driver{channel: channel, stop: func() error { return nil }}
}

// Close hangs up, which cancels any job, and waits for a submitted driver to end.
func (d *Driver) Close() error {
	err := d.channel.Close()
	_ = d.stop() // what matters of it was reported by the request that it broke
	return err
}

// cluster is what the driver knows of its session.
type cluster struct {
	Local    bool   `json:"local"`     // the executor is on this machine
	OwnFiles bool   `json:"own_files"` // a name without a scheme is that of a machine's own file
	Worker   string `json:"worker"`    // the program for the executors, on this machine
}

// start sends the executors their program, if it is sure to need nothing of theirs.
func (d *Driver) start(ctx context.Context, s Source) error {
	a, err := d.ask(ctx, request{Do: "describe", Source: &s}, nil, nil)
	if d.cluster = a.Cluster; err == nil && !d.cluster.Local {
		err = checkStatic(d.cluster.Worker)
	}
	if err == nil {
		_, err = d.ask(ctx, request{Do: "ship"}, nil, nil)
	}
	return err
}

// request and answer are the JSON of the module's _Driver.serve.
type request struct {
	Do         string     `json:"do"`
	Source     *Source    `json:"source,omitempty"`
	Selection  *selection `json:"selection,omitempty"`
	Command    string     `json:"command"` // for Files.java
	Step       string     `json:"step"`    // of the workers
	Shares     int        `json:"shares"`  // of files, which follow the task
	Batch      int        `json:"batch"`
	Partitions int        `json:"partitions"`
	Cache      bool       `json:"cache"`
	Names      []string   `json:"names"`
}

type answer struct {
	Error   string     `json:"error"`
	Cluster cluster    `json:"cluster"`
	Draft   string     `json:"draft"` // a new folder in which to gather the scores
	Cores   int        `json:"cores"`
	Marks   string     `json:"marks"` // what pandas would say of the sample's columns
	Whole   bool       `json:"whole"` // the sample has every row
	Columns []column   `json:"columns"`
	Sample  [][]string `json:"sample"`
	Vectors []vector   `json:"vectors"`
	Parts   int        `json:"parts"` // how many messages follow
}

// ask sends a request with the task for the workers, and passes each part of
// the answer to take.
func (d *Driver) ask(ctx context.Context, r request, task []byte, take func(part []byte) error) (a answer, err error) {
	defer context.AfterFunc(ctx, func() { _ = d.channel.Close() })()
	text, err := json.Marshal(r)
	if err != nil {
		return a, err
	}
	if err = send(d.channel, text, task); err == nil {
		text, err = receive(d.channel)
	}
	if err != nil {
		return a, d.lost(ctx)
	}
	if err := json.Unmarshal(text, &a); err != nil {
		return a, err
	}
	if a.Error != "" {
		return a, errors.New(a.Error)
	}
	for range a.Parts {
		part, err := receive(d.channel)
		if err != nil {
			return a, d.lost(ctx)
		}
		if err := take(part); err != nil {
			return a, err
		}
	}
	return a, nil
}

// lost explains a channel that has closed.
func (d *Driver) lost(ctx context.Context) error {
	return cmp.Or(ctx.Err(), d.stop(), errors.New("the Spark driver hung up"))
}

// send writes messages, each after its length.
func send(w io.Writer, messages ...[]byte) error {
	for _, message := range messages {
		framed := io.MultiReader(bytes.NewReader(binary.LittleEndian.AppendUint64(nil, uint64(len(message)))), bytes.NewReader(message))
		if _, err := io.Copy(w, framed); err != nil {
			return err
		}
	}
	return nil
}

// longestMessage is the most that Spark holds in one value.
const longestMessage = 1<<31 - 1

// receive reads a message, or returns io.EOF if there is no other.
func receive(r io.Reader) ([]byte, error) {
	var length uint64
	if err := binary.Read(r, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	if length > longestMessage {
		return nil, errors.New("this is not a message from Eckart's Spark driver")
	}
	message := make([]byte, length)
	_, err := io.ReadFull(r, message)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return message, err
}
