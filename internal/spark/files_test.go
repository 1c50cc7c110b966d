package spark

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

// fileCluster stands in for the Python driver and Files.java. Its Hadoop has the
// working folder under the name far.
type fileCluster struct {
	t      *testing.T
	worker string
	draft  string
	jobs   int
}

const far = "far://host/"

func (c *fileCluster) open(s Source) (*Frame, error) {
	ours, theirs := net.Pipe()
	go c.serve(theirs, s)
	driver := Attach(ours)
	c.t.Cleanup(func() { _ = driver.Close() })
	return driver.Open(c.t.Context(), s, options.Read{})
}

func (c *fileCluster) serve(channel net.Conn, s Source) {
	defer channel.Close()
	for {
		text, _ := receive(channel)
		messages, err := receive(channel)
		var r request
		if err != nil || json.Unmarshal(text, &r) != nil {
			return
		}
		a, parts := answer{Cores: 3, Cluster: cluster{OwnFiles: true, Worker: c.worker}}, [][]byte(nil)
		switch r.Do {
		case "fetch":
			parts = [][]byte{c.answer(r.Command, nil)}
		case "read":
			parts, err = c.read(r, bytes.NewReader(messages))
		case "draft":
			c.draft, err = os.MkdirTemp(".", ".draft")
			a.Draft = c.draft
		case "publish":
			err = os.Rename(c.draft, s.Output)
		}
		if a.Parts = len(parts); err != nil {
			a.Error = err.Error()
		}
		text, _ = json.Marshal(a)
		_ = send(channel, append([][]byte{text}, parts...)...)
	}
}

func (c *fileCluster) read(r request, messages io.Reader) (parts [][]byte, _ error) {
	c.jobs++
	task, _ := receive(messages)
	for i := range r.Shares {
		share, _ := receive(messages)
		ours, theirs := net.Pipe()
		result := make(chan []byte, 1)
		go func() {
			for err := send(ours, task, share); err == nil; {
				command, _ := receive(ours)
				data, _ := receive(ours)
				if string(command) == "done" || command == nil {
					result <- data
					return
				}
				err = send(ours, c.answer(string(command), data))
			}
		}()
		err := Worker{Partition: i}.Work(c.t.Context(), r.Step, theirs, theirs)
		if theirs.Close(); err != nil {
			return nil, err
		}
		parts = append(parts, <-result)
	}
	return parts, nil
}

func (c *fileCluster) answer(command string, data []byte) []byte {
	fields := strings.Split(command, "\x00")
	name, answer := strings.TrimPrefix(strings.TrimPrefix(fields[1], far), "file:"), []byte("+")
	found := []string{name}
	switch fields[0] {
	case "read":
		all, _ := os.ReadFile(name)
		offset, _ := strconv.Atoi(fields[2])
		length, _ := strconv.Atoi(fields[3])
		return append(answer, all[offset:offset+length]...)
	case "write", "finish":
		before, _ := os.ReadFile(name)
		_ = os.WriteFile(name, append(before, data...), 0o600)
	case "list":
		found, _ = filepath.Glob(name + "/*")
	case "glob":
		found, _ = filepath.Glob(name)
	}
	for _, path := range found {
		info, err := os.Stat(path)
		if err != nil {
			return []byte("?")
		}
		size := map[bool]int64{true: -1, false: info.Size()}[info.IsDir()]
		answer = fmt.Appendf(answer, "%s%s\x00%d\x00", strings.TrimSuffix(fields[1], name), path, size)
	}
	return answer
}

// writeParts writes a partitioned folder with an identifier, a flag and a year, and a part without rows.
func writeParts(t *testing.T, parts, rows int) {
	x := falling(parts*rows, 6, 0.6, 3)
	schema := matrix.Schema{Cols: 6, Names: strings.Fields("customer_id a b year c d"), LabelNames: []string{"churned"}}
	schema.Layout.Labels = map[string]matrix.LabelType{"churned": matrix.LabelBoolean}
	for i := range parts + 1 {
		folder := fmt.Sprintf("sales/store=%d", i%3)
		must(t, os.MkdirAll(folder, 0o700))
		w, err := format.Create(fmt.Sprintf("%s/part-%d.parquet", folder, i), schema, format.WriteOptions{})
		must(t, err)
		if i < parts {
			must(t, w.Write(matrix.Block{Values: x.Slice(i*rows, i*rows+rows, 0, 6), Labels: [][]string{slices.Repeat([]string{"true"}, rows)}}))
		}
		must(t, w.Commit())
	}
	must(t, os.WriteFile("sales/_SUCCESS", nil, 0o600))
}

func TestFilesGiveTheLocalModel(t *testing.T) {
	t.Chdir(t.TempDir())
	writeParts(t, 18, 20)
	for i, c := range []struct {
		path string
		opts pca.Options
	}{{"sales", pca.Options{K: 2}}, {"sal?s", pca.Options{K: 2, Solver: matrix.SolverQR}}, {far + "sa*", pca.Options{K: 2, Solver: matrix.SolverKrylov}}} {
		local, err := format.Open(t.Context(), format.Options{}, "sales")
		must(t, err)
		defer local.Close()
		want, err := pca.FitStream(t.Context(), local, c.opts)
		must(t, err)
		output := fmt.Sprint("scores", i)
		frame, err := (&fileCluster{t: t}).open(Source{Paths: []string{c.path}, Output: output})
		must(t, err)
		frame.Partitions = 19 * i // then one share has no rows
		got, err := pca.FitStream(t.Context(), frame.Rows(), c.opts)
		must(t, err)
		sameValues(t, got.SingularValues(), want.SingularValues(), 1e-6)
		describe := func(m *pca.Model, remarks []matrix.Remark) string {
			return strings.ReplaceAll(fmt.Sprint(m.Contract().Names, m.Contract().LabelNames, remarks), far, "")
		}
		if got, want := describe(got, frame.Remarks()), describe(want, local.Remarks()); got != want || !strings.HasPrefix(got, "[a b c d] [churned customer_id year store]") {
			t.Errorf("%s gave %s, want %s", c.path, got, want)
		}

		var saved bytes.Buffer
		must(t, want.Save(&saved))
		must(t, frame.Score(t.Context(), Encoding{Model: saved.Bytes()}, nil))
		scores, err := format.Read(t.Context(), format.Options{Columns: []string{"PC1,PC2"}, ID: []string{"store"}}, output)
		must(t, err)
		rows, err := model.Transform(t.Context(), want, local, matrix.TransformOptions{})
		must(t, err)
		all, err := rows.Table(t.Context())
		must(t, err)
		testkit.Near(t, "scores", scores.Values.(*matrix.Dense[float64]).Data, all.Values.(*matrix.Dense[float64]).Data, 1e-12)
		if at := slices.Index(scores.LabelNames, "store"); !slices.Equal(scores.Labels[at], all.Labels[3]) {
			t.Errorf("the stores are %v", scores.Labels[at])
		}
	}
}

func TestOneLongTextBehindHadoop(t *testing.T) {
	t.Chdir(t.TempDir())
	fit := func(odd string) (*fileCluster, *pca.Model, error) {
		text := []byte("note,a,b\n")
		for i := range 3000 {
			if text = fmt.Appendf(text, "%s,%f,%f\n", strings.Repeat("x", 400), math.Sin(float64(i)), math.Cos(float64(i))); i == 2000 {
				text = append(text, odd...)
			}
		}
		must(t, os.WriteFile("long.csv", text, 0o600))
		c := &fileCluster{t: t}
		frame, err := c.open(Source{Paths: []string{far + "long.csv"}})
		must(t, err)
		m, err := pca.FitStream(t.Context(), frame.Rows(), pca.Options{K: 1})
		return c, m, err
	}
	_, _, err := fit("y,,1\n")
	wantError(t, err, far+`long.csv, line 2003, column "a": the value is missing`)
	c, m, err := fit(`"` + strings.Repeat("y,1,2\n", 100_000) + `",0,0` + "\n")
	must(t, err)
	if rows, _ := m.Dims(); rows != 3001 || c.jobs != 3 {
		t.Errorf("%d jobs read %d rows, want a survey, a pass that fails, and one for 3001", c.jobs, rows)
	}
}

func TestFilesThatAreAbsentOrChange(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, want := range map[string]string{"a.csv": "cannot read a.csv", far + "a.csv": "cannot read far://host/a.csv: file does not", "*.csv": "no file matches"} {
		_, err := (&fileCluster{t: t}).open(Source{Paths: []string{path}})
		wantError(t, err, want)
	}
	for _, path := range []string{"a.csv", far + "a.csv"} {
		must(t, os.WriteFile("a.csv", []byte("a,b\n1,2\n3,5\n"), 0o600))
		frame, err := (&fileCluster{t: t}).open(Source{Paths: []string{path}})
		must(t, err)
		must(t, os.WriteFile("a.csv", []byte("a,b\n1,2\n3,5\n6,1\n"), 0o600))
		_, err = pca.FitStream(t.Context(), frame.Rows(), pca.Options{})
		wantError(t, err, "changed while it was read")
	}
}

func TestWhoReads(t *testing.T) {
	for _, s := range []Source{{Paths: []string{"d"}}, {Paths: []string{"a.npy"}}, {Paths: []string{"d"}, Format: "JSON"}} {
		if !s.ByOurReaders() {
			t.Errorf("Spark would read %+v", s)
		}
	}
	for _, s := range []Source{{}, {Paths: []string{"a.orc"}}, {Paths: []string{"d"}, Format: "table"}, {Paths: []string{"a.csv"}, Options: map[string]string{"sep": "|"}}} {
		if s.ByOurReaders() {
			t.Errorf("we would read %+v", s)
		}
	}
}
