package format_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

func TestFolderOfImages(t *testing.T) {
	dir, box := t.TempDir(), image.Rect(0, 0, 2, 1)
	put := func(name string, img image.Image) {
		var file bytes.Buffer
		if img != nil {
			if err := png.Encode(&file, img); err != nil {
				t.Fatal(err)
			}
		}
		if err := os.WriteFile(filepath.Join(dir, name), file.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want := func(element matrix.Element, names []string, values ...float64) {
		t.Helper()
		r, err := format.Open(t.Context(), format.Options{}, dir)
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		for range 2 {
			all, err := dataset.Collect(t.Context(), r)
			if err != nil || r.Rewind() != nil {
				t.Fatal(err)
			}
			if got := dataset.Widen(1, all.Values).Data; !slices.Equal(got, values) || !slices.Equal(all.Labels[0], names) || r.Schema().Element != element {
				t.Errorf("got %v for %v", got, all.Labels)
			}
		}
		left := slices.DeleteFunc(r.Remarks(), func(r matrix.Remark) bool { return r.Code != "files-left-out" })
		if len(left) != 1 || !strings.Contains(left[0].Text, "labels.csv") {
			t.Errorf("the remarks on other files are %q", left)
		}
	}
	put("labels.csv", nil)
	put("._a2.png", nil)
	put("a10.png", &image.Gray{Pix: []uint8{3, 4}, Stride: 2, Rect: box})
	put("a2.PNG", &image.Gray{Pix: []uint8{1, 2}, Stride: 2, Rect: box})
	want(matrix.Uint8, []string{"a2.PNG", "a10.png"}, 1, 2, 3, 4)

	put("a10.png", &image.NRGBA{Pix: []uint8{3, 4, 5, 255, 9, 9, 9, 0}, Stride: 8, Rect: box})
	want(matrix.Uint8, []string{"a2.PNG", "a10.png"}, 1, 1, 1, 2, 2, 2, 3, 4, 5, 255, 255, 255)

	put("a10.png", &image.Gray16{Pix: []uint8{1, 0, 255, 255}, Stride: 4, Rect: box})
	want(matrix.Float64, []string{"a2.PNG", "a10.png"}, 257, 514, 256, 65535)

	put("a3.png", image.NewGray(box))
	for _, name := range []string{"unnamed", "c.heic"} {
		put(name, image.NewGray(box))
		if _, err := format.Open(t.Context(), format.Options{}, dir); err == nil || !strings.Contains(err.Error(), "Options.Format images") {
			t.Errorf("%s: got %v", name, err)
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}

	for text, img := range map[string]image.Image{"b.png is 1 x 2 pixels, but a2.PNG is 2 x 1": image.NewGray(image.Rect(0, 0, 1, 2)), "b.png: it is not a PNG": nil} {
		put("b.png", img)
		r, err := format.Open(t.Context(), format.Options{}, dir)
		if err == nil {
			_, err = dataset.Collect(t.Context(), r)
			r.Close()
		}
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
}
