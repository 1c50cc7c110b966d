package format

import (
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// bzipped is "x,y\n1.5,2\n3,4.25\n", as the bzip2 program packs it.
const bzipped = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x76\x99\x74\x2f\x00\x00\x07\xd8\x80\x00\x10\x00\x05\x3e\x00\x00\x60\x20\x00\x22\x13\x6a\x63\x6a\x10\x03\x02\xdc\x68\x1a\xca\xa6\x92\xe1\x77\x24\x53\x85\x09\x07\x69\x97\x42\xf0"

func packed(t testing.TB, extension, content string) string {
	var out strings.Builder
	w, err := io.WriteCloser(gzip.NewWriter(&out)), error(nil)
	switch extension {
	case ".zst":
		w, err = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	case ".xz":
		w, err = xz.WriterConfig{DictCap: 1 << 12, BlockSize: 43}.NewWriter(&out)
	}
	must(t, err)
	_, err = io.WriteString(w, content)
	must(t, errors.Join(err, w.Close()))
	return out.String()
}

// zipped returns an archive of names and contents, given in turn.
func zipped(t testing.TB, method uint16, members ...string) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for ; len(members) > 0; members = members[2:] {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: members[0], Method: method})
		must(t, err)
		_, err = io.WriteString(w, members[1])
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}

// unzipped is the inverse of zipped.
func unzipped(t testing.TB, content string) (members []string) {
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	must(t, err)
	for _, member := range archive.File {
		r, err := member.Open()
		must(t, err)
		data, err := io.ReadAll(r)
		must(t, err)
		members = append(members, member.Name, string(data))
	}
	return members
}

// pictures returns one picture in each format that Go can write.
func pictures(t testing.TB) map[string]string {
	img := image.NewGray(image.Rect(0, 0, 5, 3))
	for i := range img.Pix {
		img.Pix[i] = uint8(i * i)
	}
	all := map[string]string{}
	for name, encode := range map[string]func(io.Writer) error{
		"a.png":        func(w io.Writer) error { return png.Encode(w, img) },
		"a.jpg":        func(w io.Writer) error { return jpeg.Encode(w, img, nil) },
		"a.gif":        func(w io.Writer) error { return gif.Encode(w, img, &gif.Options{NumColors: 8}) },
		"a.bmp":        func(w io.Writer) error { return bmp.Encode(w, img) },
		"a.tif":        func(w io.Writer) error { return tiff.Encode(w, img, nil) },
		"deflated.tif": func(w io.Writer) error { return tiff.Encode(w, img, &tiff.Options{Compression: tiff.Deflate}) },
	} {
		var out strings.Builder
		must(t, encode(&out))
		all[name] = out.String()
	}
	return all
}

var smallSparse = &matrix.CSR[float64]{Rows: 2, Cols: 3, Offsets: []int{0, 1, 3}, Indices: []int32{2, 0, 1}, Values: []float64{1.5, 2, 3}}

// A file that is cut short is an error, and a flipped bit is one or does no harm.
func TestDamagedFiles(t *testing.T) {
	dense := tableOf(testkit.Normal[float64](1, 3, 2))
	saved := func(name string, table matrix.Table) string { return get(t, save(t, name, table)) }
	csv, npy, sparse := saved("a.csv", dense), saved("a.npy", dense), unzipped(t, saved("a.npz", tableOf(smallSparse)))
	const geo = "!Series_title\t\"a\"\n!series_matrix_table_begin\n\"ID_REF\"\t\"GSM1\"\t\"GSM2\"\n\"a\"\t1.5\t2\n\"b\"\t3\t4\n!series_matrix_table_end\n"
	places := 20
	if testkit.All() && !testkit.Race {
		places = 200
	}
	picture, padding := pictures(t), strings.Repeat("\n", 2*bufferBytes) // which puts the checksum beyond what is read ahead
	for _, c := range []struct {
		name, content string
		checksum      bool // or only the length is known
		spare         int  // bytes at the end that need not be there
		opts          Options
	}{
		{name: "a.csv.gz", content: packed(t, ".gz", csv), checksum: true},
		{name: "a.csv.zst", content: packed(t, ".zst", csv), checksum: true},
		{name: "a.csv.xz", content: packed(t, ".xz", csv), checksum: true},
		{name: "a.csv.bz2", content: bzipped, checksum: true},
		{name: "a.npy.gz", content: packed(t, ".gz", npy), checksum: true},
		{name: "fortran.npy.gz", content: packed(t, ".gz", samples["a.npy"]), checksum: true},
		{name: "idx.gz", content: packed(t, ".gz", samples["a-idx3"]), checksum: true},
		{name: "a.fvecs.gz", content: packed(t, ".gz", samples["a.fvecs"]), checksum: true},
		{name: "a.mtx.gz", content: packed(t, ".gz", samples["a.mtx"]), checksum: true},
		{name: "a.svm.gz", content: packed(t, ".gz", samples["a.libsvm"]), checksum: true},
		{name: "a.jsonl.gz", content: packed(t, ".gz", `{"x":1.5,"y":2}`), checksum: true},
		{name: "a.arrows.gz", content: packed(t, ".gz", saved("a.arrows", dense)), checksum: true},
		{name: "turned.txt.gz", content: packed(t, ".gz", geo+padding), checksum: true, opts: Options{Transpose: true}},
		{name: "geo.txt.gz", content: packed(t, ".gz", geo+padding), checksum: true},
		{name: "stored.npz", content: zipped(t, zip.Store, "x.npy", npy), checksum: true},
		{name: "deflated.npz", content: zipped(t, zip.Deflate, "x.npy", npy), checksum: true},
		{name: "two.npz", content: zipped(t, zip.Deflate, "x.npy", npy, "y.npy", sparse[len(sparse)-1]), checksum: true},
		{name: "sparse.npz", content: zipped(t, zip.Store, sparse...), checksum: true},
		{name: "sparse-deflated.npz", content: zipped(t, zip.Deflate, sparse...), checksum: true},
		{name: "pictures/a.png", content: picture["a.png"], checksum: true},
		{name: "pictures/a.jpg", content: picture["a.jpg"]},
		{name: "pictures/a.gif", content: picture["a.gif"], spare: 1},
		{name: "pictures/a.bmp", content: picture["a.bmp"]},
		{name: "pictures/a.tif", content: picture["a.tif"], spare: 20},
		{name: "a.npy", content: npy},
		{name: "idx", content: samples["a-idx3"], opts: Options{Format: "idx"}},
		{name: "a.mtx", content: samples["a.mtx"], spare: 1},
		{name: "a.parquet", content: saved("a.parquet", dense)},
		{name: "a.arrow", content: saved("a.arrow", dense)},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			// All are written before any is read, since Open waits for a fresh file's time to pass.
			write := func(how, content string) string {
				put(t, filepath.Join(root, how, c.name), content)
				return filepath.Join(root, how, strings.Split(c.name, "/")[0])
			}
			step, sizes := 1, map[string]int{}
			if c.name != "a.csv.xz" { // where a cut between two blocks must be tried
				step += len(c.content) / places
			}
			for at := len(c.content) - 1; at >= 0; at -= step {
				sizes[write(fmt.Sprint("cut at ", at), c.content[:at])] = at
				if flipped := []byte(c.content); c.checksum {
					flipped[at] ^= 1 << (at % 8)
					sizes[write(fmt.Sprint("flipped at ", at), string(flipped))] = len(flipped)
				}
			}
			c.opts.Threads, c.opts.Memory = 1, 100e6
			want, err := Read(t.Context(), c.opts, write("whole", c.content))
			must(t, err)
			for name, size := range sizes {
				got, err := Read(t.Context(), c.opts, name)
				if err == nil && (size < len(c.content)-c.spare || !reflect.DeepEqual(got.Block, want.Block) || !slices.Equal(got.Names, want.Names)) {
					t.Errorf("%s: got %v %v", name, got.Names, rowsOf(got.Values))
				}
			}
		})
	}
}

func TestWindowsAreDrawn(t *testing.T) {
	var content strings.Builder
	w, err := xz.WriterConfig{DictCap: 1 << 20}.NewWriter(&content)
	must(t, err)
	_, err = io.WriteString(w, "1.5,2\n")
	must(t, errors.Join(err, w.Close()))
	path := put(t, "a.csv.xz", content.String())
	refused(t, "needs 2.05 MB", Options{Memory: 1e6}, path)
	read(t, Options{Memory: 3e6}, path)
	refused(t, "asks for a window", Options{Memory: 1e6}, put(t, "a.csv.xz", packed(t, ".xz", "1,3\n")+content.String()))
}
