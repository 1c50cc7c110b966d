package format

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/fitted/npyheader"
	"github.com/eckart-go/eckart/internal/formats/imagefile"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/tenx"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

const fuzzMemory = 16e6

// fuzz wants any bytes to give valid blocks or an error.
func fuzz(f *testing.F, n int, open func(ctx context.Context, t *testing.T, data []byte) (source.Reader, error), seeds ...string) {
	var all [][]byte
	for _, seed := range seeds {
		all = append(all, []byte(seed))
	}
	testkit.Fuzz(f, n, all, func(t *testing.T, data []byte) {
		ctx := run.Begin(t.Context(), fuzzMemory)
		defer run.End(ctx)
		r, err := open(ctx, t, data)
		if err == nil {
			defer r.Close()
			err = each(ctx, r, func(b matrix.Block) error {
				must(t, b.Validate())
				return nil
			})
		}
		if err != nil && slices.Contains(seeds, string(data)) {
			t.Errorf("the seed %q is refused: %v", data, err)
		}
	})
}

// fuzzFormat reads a file, and a pipe, of a format.
func fuzzFormat(f *testing.F, n int, format string, seeds ...string) {
	fuzz(f, n, func(ctx context.Context, _ *testing.T, data []byte) (source.Reader, error) {
		k, in := byFormat(format), source.Bytes("f", data)
		if len(data)%2 == 1 && !k.seeks {
			in.At, in.Size = nil, 0
		}
		return k.open(ctx, in, Options{Threads: 1})
	}, seeds...)
}

func array(descr, values string, shape ...int) string {
	return string(npyheader.Encode(descr, shape...)) + values
}

func FuzzNPY(f *testing.F) {
	fuzzFormat(f, 1500, "npy", samples["a.npy"], array("<f4", one+two, 1, 2), array(">i2", "abcd", 2), array("<f2", "abcd", 2, 1),
		npyheader.Magic+"\x02\x00\x37\x00\x00\x00{'shape': (2,1,2), 'fortran_order': True, 'descr':'b1'}\x01\x00\x00\x01")
}

func FuzzIDX(f *testing.F) { fuzzFormat(f, 500, "idx", samples["a-idx3"]) }

func FuzzTyped(f *testing.F) {
	fuzzFormat(f, 400, typedFormat, "3 2; 2 -6e0", "M = np.array([[1/3, 2√2],\n [.5, 1/sqrt(2)]]);", `\begin{bmatrix}1&2\\3&4\end{bmatrix}`)
}

func FuzzVecs(f *testing.F) { fuzzFormat(f, 200, "fvecs", samples["a.fvecs"]) }

func FuzzMatrixMarket(f *testing.F) {
	fuzzFormat(f, 600, "mtx", samples["a.mtx"], samples["b.mtx"], symmetric+"2 2 3\n2 1 1\n2 2 4\n2 1 5\n",
		"%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n", "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n")
}

func FuzzLIBSVM(f *testing.F) { fuzzFormat(f, 400, "libsvm", samples["a.libsvm"], samples["zero.txt"]) }

func FuzzArchive(f *testing.F) {
	fuzzFormat(f, 500, "npz", get(f, save(f, "a.npz", tableOf(smallSparse))), zipped(f, zip.Store, "x.npy", samples["a.npy"]))
}

// between separates the files that one input of a fuzz test stands for.
const between = "\x1e\x1e"

// The members are zipped after their damage, so that it gets past the checksums.
func FuzzSparseArrays(f *testing.F) {
	seed := func(layout, data string, others ...string) string {
		members := slices.Concat([]string{"format", array("|S3", layout), "shape", array("|i1", "\x02\x02", 2), "data", data}, others)
		return strings.Join(members, between)
	}
	const blocks = npyheader.Magic + "\x01\x00\x37\x00{'shape': (2,1,1), 'fortran_order': True, 'descr':'u1'}\x01\x02"
	values, indices, starts := array("<f4", one+two, 2), array("|i1", "\x01\x00", 2), array("|i1", "\x00\x01\x02", 3)
	fuzz(f, 1000, func(ctx context.Context, t *testing.T, data []byte) (source.Reader, error) {
		members := strings.Split(string(data), between)
		for i := 0; i < len(members); i += 2 {
			members[i] = members[i][:min(len(members[i]), 99)] + ".npy"
		}
		return byFormat("npz").open(ctx, source.Bytes("f", []byte(zipped(t, zip.Store, members[:len(members)&^1]...))), Options{Threads: 1})
	},
		seed("csr", values, "indices", indices, "indptr", starts), seed("csc", values, "indices", indices, "indptr", starts),
		seed("bsr", blocks, "indices", indices, "indptr", starts), seed("dia", array("|u1", "abcd", 2, 2), "offsets", indices),
		seed("coo", values, "row", indices, "col", indices), seed("coo", values, "coords", array("|i1", "\x00\x01\x01\x00", 2, 2)))
}

func FuzzTenX(f *testing.F) {
	names := []string{"matrix.mtx", "features.tsv", "barcodes.tsv"}
	fuzz(f, 400, func(ctx context.Context, _ *testing.T, data []byte) (source.Reader, error) {
		files := append(strings.Split(string(data), between), "", "")
		return tenx.Open(ctx, source.Folder{Names: names, Open: func(name string) (source.Input, error) {
			return source.Bytes(name, []byte(files[slices.Index(names, name)])), nil
		}}, Options{Threads: 1})
	}, banner+"3 2 2\n3 1 5\n1 2 7\n"+between+"E1\tA\tGene Expression\nE2\tA\tGene Expression\nE3\tA-1\tPeaks\n"+between+"AC-1\nGT-1\n")
}

func FuzzPicture(f *testing.F) {
	var seeds [][]byte
	all := pictures(f)
	for _, name := range []string{"a.png", "a.jpg", "a.gif", "a.bmp", "a.tif", "deflated.tif"} {
		seeds = append(seeds, []byte(all[name]))
	}
	testkit.Fuzz(f, 1000, seeds, func(t *testing.T, data []byte) {
		ctx := run.Begin(t.Context(), fuzzMemory)
		defer run.End(ctx)
		p, err := imagefile.Read(ctx, strings.NewReader(string(data)), imagefile.Options{Threads: 1})
		if errors.Is(err, io.EOF) || err == nil && len(p.Colour) != p.Width*p.Height*p.Channels {
			t.Error(p, err)
		}
	})
}

// The first bytes of any file are looked at by every format, and by the decompressors.
func FuzzFirstBytes(f *testing.F) {
	seeds := [][]byte{[]byte(packed(f, ".xz", "1")), []byte(packed(f, ".zst", "1")), []byte(zipped(f, zip.Store, "x.npy", "")), []byte(samples["a.libsvm"])}
	testkit.Fuzz(f, 500, seeds, func(t *testing.T, data []byte) {
		if k, err := recognize(source.Bytes("f", data), "f", ""); (k == nil) == (err == nil) {
			t.Error(k, err)
		}
		for _, c := range codecs {
			if window := c.window(string(data)); window < 0 || window > 1<<32 {
				t.Errorf("%s: a window of %d bytes", c.extension, window)
			}
		}
	})
}
