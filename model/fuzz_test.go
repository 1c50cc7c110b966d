package model_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
)

func releasedFiles(f *testing.F) (files [][]byte) {
	names, _ := filepath.Glob(released + "*.npz")
	for _, name := range append(names, "testdata/steps-1.npz", "testdata/counts-1.npz") {
		file, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		files = append(files, file)
	}
	return files
}

// membersOf returns the names and contents of an archive's members, in turn.
func membersOf(file []byte) (members [][]byte, err error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	for i := 0; err == nil && i < len(archive.File); i++ {
		var content []byte
		content, err = fs.ReadFile(archive, archive.File[i].Name)
		members = append(members, []byte(archive.File[i].Name), content)
	}
	return members, err
}

// A damaged file is refused, or still gives one of the models that were saved.
func FuzzFile(f *testing.F) {
	resaved := func(file []byte) (members [][]byte, err error) {
		saved, err := model.Read(bytes.NewReader(file))
		if err != nil {
			return nil, err
		}
		var again bytes.Buffer
		if err := saved.Content.Save(&again); err != nil {
			return nil, err
		}
		return membersOf(again.Bytes())
	}
	files, known := releasedFiles(f), map[string]bool{}
	for _, file := range files {
		members, err := resaved(file)
		if err != nil {
			f.Fatal("a released file cannot be saved again:", err)
		}
		known[string(slices.Concat(members...))] = true
	}
	testkit.Fuzz(f, 1000, files, func(t *testing.T, file []byte) {
		if members, err := resaved(file); err == nil && !known[string(slices.Concat(members...))] {
			t.Errorf("%q gives another model", file)
		}
	})
}

// The members are zipped after their damage, so that it gets past the checksums.
// Whatever still opens can be applied.
func FuzzMembers(f *testing.F) {
	between := []byte("\x1e\x1e\x1e")
	var seeds [][]byte
	for _, file := range releasedFiles(f) {
		members, err := membersOf(file)
		if err != nil {
			f.Fatal(err)
		}
		seeds = append(seeds, bytes.Join(members, between))
	}
	testkit.Fuzz(f, 2000, seeds, func(t *testing.T, data []byte) {
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		for members := bytes.Split(data, between); len(members) > 1; members = members[2:] {
			if w, err := archive.CreateHeader(&zip.FileHeader{Name: string(members[0])}); err == nil {
				_, _ = w.Write(members[1]) // a name that ends in a slash takes none
			}
		}
		if archive.Close() != nil {
			return
		}
		m, err := model.Load(&file)
		if err != nil {
			return
		}
		cols, opts := m.Contract().Cols, matrix.TransformOptions{Threads: 1}
		if scores, err := m.Transform(t.Context(), matrix.NewDense(1, cols, slices.Repeat([]float64{1}, cols)), opts); err == nil {
			_, _ = m.Inverse(t.Context(), scores, opts) // it may overflow
			if err := cmp.Or(scores.Validate(), m.Save(io.Discard)); err != nil {
				t.Error(err)
			}
		}
	})
}
