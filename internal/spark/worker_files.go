package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
)

// workOnFiles reads a share, and then talks to Files.java until the step is done.
func (worker Worker) workOnFiles(ctx context.Context, step string, t *task, r io.Reader, w io.Writer) error {
	share, err := receive(r)
	if err != nil {
		return err
	}
	if folder := t.Place.Folder; folder != "" && os.Chdir(folder) != nil {
		return fmt.Errorf("an executor has no folder %s; keep the files where every machine can read them, such as on HDFS or an object store", folder)
	}
	remote := newHadoop(func(command string, data []byte) ([]byte, error) {
		if err := send(w, []byte(command), data); err != nil {
			return nil, err
		}
		return receive(r)
	})
	result, err := worker.onShare(ctx, step, t, share, remote)
	if err != nil {
		return err
	}
	message, err := marshal(&result)
	if err != nil {
		return err
	}
	remote.mutex.Lock()
	defer remote.mutex.Unlock()
	return send(w, []byte("done"), message)
}

func (worker Worker) onShare(ctx context.Context, step string, t *task, share format.Share, remote *hadoop) (result part, err error) {
	if step == "survey" {
		found, err := share.Survey(ctx, t.Place.files(remote), worker.Threads)
		return part{Findings: []format.Findings{found}}, err
	}
	rows, err := share.Open(ctx, t.Place.files(remote), worker.Threads)
	if err != nil {
		return result, err
	}
	defer rows.Close()
	if step == "score" {
		output := remoteOutput{remote, fmt.Sprintf("%s/part-%05d.parquet", t.Output, worker.Partition)}
		result.Unscored, err = worker.writeScores(ctx, t.Encoding, rows, output)
	} else if first, firstErr := rows.Next(ctx); !errors.Is(firstErr, io.EOF) { // a slice may have no rows
		result.Part, err = worker.reduce(ctx, t, &resumed{rows, first, firstErr, false})
	}
	if err != nil {
		return result, err
	}
	found, err := rows.Findings()
	result.Findings = []format.Findings{found}
	return result, err
}

// resumed is a data set whose first block has been looked at.
type resumed struct {
	matrix.Dataset
	first matrix.Block
	err   error
	given bool
}

func (r *resumed) Next(ctx context.Context) (matrix.Block, error) {
	if r.given {
		return r.Dataset.Next(ctx)
	}
	r.given = true
	return r.first, r.err
}

// writeScores writes the labels and then the scores, as doubles, and counts the rows that get none.
func (worker Worker) writeScores(ctx context.Context, e Encoding, rows matrix.Dataset, output remoteOutput) (unscored int, err error) {
	m, err := e.Load()
	if err != nil {
		return 0, err
	}
	opts := matrix.TransformOptions{Missing: e.Missing, Values: cmp.Or(m.Contract().Values, matrix.ValuesCounts), Threads: worker.Threads}
	scores, err := model.Transform(ctx, m, rows, opts)
	if err != nil {
		return 0, err
	}
	schema := scores.Schema()
	schema.Element, schema.Layout = matrix.Float64, matrix.Layout{Labels: schema.Layout.Labels}
	writer, err := format.Create("-", schema, format.WriteOptions{Format: "parquet", Stdout: output, Threads: worker.Threads})
	if err != nil {
		return 0, err
	}
	defer writer.Close()
	err = scores.Each(ctx, func(b matrix.Block) error {
		for i := range b.Len() {
			if math.IsNaN(b.Values.At(i, 0)) {
				unscored++
			}
		}
		return writer.Write(b)
	})
	if err == nil {
		err = writer.Commit()
	}
	if err != nil {
		return 0, err
	}
	return unscored, output.Commit()
}
