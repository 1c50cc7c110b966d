package bridge

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/testkit"
)

// The Python package's tests cover the operations. These are the requests that it never makes.

func ask(t *testing.T, text string) (Handle, reply) {
	t.Helper()
	h := Start([]byte(text), [][]byte{scratch.Bytes([]float64{3, 0, 0, 4}), scratch.Bytes(make([]float64, 2))[1:]})
	t.Cleanup(func() { Free(h) })
	if !Wait(h, 5*time.Minute) {
		t.Fatal("the call did not end")
	}
	answer := make([]byte, Read(h, 0, nil))
	Read(h, 0, answer)
	var r reply
	if err := json.Unmarshal(answer, &r); err != nil {
		t.Fatal(err)
	}
	return h, r
}

const diagonal = `{"op": "svd", "data": {"rows": 2, "cols": 2, "dense": [{"buffer": 0, "type": "f8", "cols": 2, "row_stride": 2, "col_stride": 1}]}}`

func TestOutputsLastUntilTheCallIsFreed(t *testing.T) {
	h, r := ask(t, diagonal)
	values := make([]float64, 2)
	if size := Read(h, 1, scratch.Bytes(values)); r.Error != nil || size != 16 || r.Arrays[0].Name != "values" {
		t.Fatalf("%d bytes, and the reply %+v", size, r)
	}
	testkit.Near(t, "the values", values, []float64{4, 3}, 1e-14)
	if Free(h); Read(h, 1, nil) != 0 || !Wait(h, 0) {
		t.Error("a freed call still answers")
	}
}

func TestLabelsComeWithTheirType(t *testing.T) {
	name := filepath.Join(t.TempDir(), "x.jsonl")
	if err := os.WriteFile(name, []byte(`{"id": 7, "v": [1, 2]}`+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	h, _ := ask(t, strings.Replace(diagonal, "svd", "pca", 1))
	path, _ := json.Marshal(name)
	_, r := ask(t, fmt.Sprintf(`{"op": "transform", "model": %d, "labels": true, "data": {"files": [%s]}}`, h, path))
	if got := string(r.Values["labels"]) + string(r.Values["label_type"]); got != `["7"]"int64"` {
		t.Errorf("the labels are %s, and the error %+v", got, r.Error)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{diagonal, "{", "bad request"},
		{`"op"`, `"po"`, "unknown field"},
		{"svd", "dvs", "no operation"},
		{`"svd"`, `"transform", "model": 99999`, "this takes a model"},
		{`"rows": 2`, `"rows": 3`, "outside buffer 0"},
		{`"rows": 2`, `"rows": -1`, "cannot be"},
		{`"row_stride": 2`, `"row_stride": -2`, "outside buffer 0"},
		{`"col_stride": 1`, `"col_stride": 9223372036854775807`, "outside buffer 0"},
		{`"buffer": 0`, `"buffer": 1`, "not aligned"},
		{`"buffer": 0`, `"buffer": 2`, "no buffer 2"},
		{`"f8", "cols": 2`, `"f8", "cols": 1`, "have 1 columns, not 2"},
		{"f8", "c16", "no type"},
	} {
		if _, r := ask(t, strings.Replace(diagonal, c[0], c[1], 1)); r.Error == nil || !strings.Contains(r.Error.Text, c[2]) {
			t.Errorf("with %s: %+v", c[1], r.Error)
		}
	}
}
