package pca_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func TestSaveAndLoad(t *testing.T) {
	x := counts(1, 50, 9)
	for name, opts := range variants {
		m := fit(t, x, opts)
		loaded := must(pca.Load(bytes.NewReader(testkit.Saved(m))))(t)
		testkit.Near(t, name, transform(t, loaded, x).Data, transform(t, m, x).Data, 0)
		if !bytes.Equal(testkit.Saved(loaded), testkit.Saved(m)) {
			t.Errorf("%s: loading lost something", name)
		}
		must(pca.Load(bytes.NewReader(testkit.Saved(must(m.Truncate(2))(t)))))(t)
	}
}

// edited returns a model file with text replaced in its metadata.
func edited(t *testing.T, file []byte, old, replacement string) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, member := range must(zip.NewReader(bytes.NewReader(file), int64(len(file))))(t).File {
		content := must(io.ReadAll(must(member.Open())(t)))(t)
		if member.Name == "meta.json" {
			if !bytes.Contains(content, []byte(old)) {
				t.Fatalf("no %s in %s", old, content)
			}
			content = bytes.Replace(content, []byte(old), []byte(replacement), 1)
		}
		must(must(archive.Create(member.Name))(t).Write(content))(t)
	}
	must(0, archive.Close())(t)
	return out.Bytes()
}

func TestBadFilesAreRefused(t *testing.T) {
	m := fit(t, diamond(), pca.Options{Whiten: true})
	file := testkit.Saved(m)
	for _, c := range [][3]string{
		{`"format_version":1`, `"format_version":3`, "upgrade"},
		{`"steps":[]`, `"steps":["sqrt"]`, "sqrt"},
		{`"steps":[]`, `"steps":["normalize_l2","log1p"]`, "upgrade"},
		{`"steps":[]`, `"steps":["tfidf"]`, "idf.npy is missing"},
		{`"kind":"pca"`, `"kind":"svd"`, `kind "svd"`},
		{`"k":2`, `"k":1`, "damaged"},
		{`"columns":2`, `"columns":2000000000000`, "damaged"},
		{`"rank":2`, `"rank":-1`, "damaged"},
		{`"total_weight":4`, `"total_weight":1`, "damaged"},
		{`{`, `[`, "damaged"},
	} {
		_, err := pca.Load(bytes.NewReader(edited(t, file, c[0], c[1])))
		if !strings.Contains(errorOf[*matrix.ModelError](t, err).Problem, c[2]) {
			t.Errorf("%s gave %v, want %q", c[1], err, c[2])
		}
	}
	for at := range file {
		_, err := pca.Load(bytes.NewReader(file[:at]))
		wantError[*matrix.ModelError](t, err)
		flipped := bytes.Clone(file)
		flipped[at] ^= 0x40
		// Some bytes of a zip file, such as dates, mean nothing.
		if loaded, err := pca.Load(bytes.NewReader(flipped)); err == nil && !bytes.Equal(testkit.Saved(loaded), file) {
			t.Fatalf("damage at byte %d went unnoticed", at)
		}
	}
}

func TestNumPyAppliesAModel(t *testing.T) {
	python := testkit.Python(t, "numpy")
	table := tableOf(counts(3, 20, 4))
	table.Names = []string{"a", "größe", "c", "d"}
	m := must(pca.FitStream(t.Context(), table.Stream(), pca.Options{K: 2, Scale: true}))(t)
	path := filepath.Join(t.TempDir(), "m.npz")
	must(0, os.WriteFile(path, testkit.Saved(m), 0o600))(t)
	const script = `
import json, sys, numpy
m = numpy.load(sys.argv[1], allow_pickle=False)
meta = json.loads(m["meta.json"])
assert meta["kind"] == "pca" and meta["names"][1] == "gr\u00f6\u00dfe"
assert numpy.allclose(m["singular_values"] ** 2 / (meta["rows"] - 1), m["explained_variance"])
print(json.dumps((((numpy.array([1, 2, 3, 4]) - m["mean"]) / m["scale"]) @ m["components"].T).tolist()))`
	var got []float64
	must(0, json.Unmarshal(must(exec.CommandContext(t.Context(), python, "-c", script, path).Output())(t), &got))(t)
	testkit.Near(t, "scores", got, transform(t, m, dense(4, 1, 2, 3, 4)).Data, 1e-14)
}
