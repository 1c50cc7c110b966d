//go:build unix

package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// readerInputs are the inputs of the rows below.
func readerInputs() map[string]maker {
	return map[string]maker{
		"parts":        copies(10_000, "%d.csv", csv(3, 5, 0)),
		"arrays":       copies(10_000, "%d.npy", npy("<f8", 3, 5, 0)),
		"photos":       copies(8, "%d.png", picture(600, 800)),
		"cells":        tenX(500_000, 2000),
		"cohort.vcf":   cohort(2000, 10_000),
		"cohort.npz":   byCommand("pca cohort.vcf -k 2 --model"),
		"counts.svm":   libsvm(100_000, 30),
		"line.svm":     longLine("1 1:1\n2 ", "1:1 "),
		"line.mtx":     longLine("%%MatrixMarket matrix array real general\n2 2\n", "1 "),
		"tall.npy.zst": longWindow(npy("<f8", 30_000, 400, 0)),
	}
}

func init() {
	rows = append(rows, []row{
		{limit: 60, command: "pca parts -k 2 --real all --scores out.csv"},
		{limit: 36, command: "pca parts -k 2 --real all --model out.npz --scores out.xlsx --report out.html"},
		{limit: 36, command: "pca scores.csv scores.parquet scores.arrow -k 2 --report out.html"},
		{limit: 36, command: "pca tall.csv -k 4 --scores out.csv.zst --vectors out1.csv.zst --loadings out2.csv.gz"},
		{limit: 36, command: "transform tall.npz tall.csv -o out.csv.zst"},
		{limit: 36, command: "concepts ratings.csv --triplets 1,2,3 -k 5"},
		{limit: 60, command: "pca arrays -k 2 --real all --scores out.csv"},
		{limit: 80, command: "pca photos -k 2"},
		{limit: 40, command: "pca cells -k 2"},
		{limit: 40, command: "svd counts.svm -k 2"},
		{limit: 100, command: "svd line.svm -k 1", fails: "line 2"},
		{limit: 100, command: "svd line.mtx -k 1", fails: "more follow"},
		{limit: 40, command: "pca tall.npy.zst -k 2"},
		{limit: 60, command: "pca tall.npy --transpose -k 2"},
		{limit: 140, command: "pca tall.npy --columns 1-300 -k 2 --solver krylov"},
	}...)
}

// copies is a folder with copies of one file.
func copies(files int, pattern string, one maker) maker {
	return func(path string, times int) error {
		if err := cmp.Or(one(path+".one", 1), os.MkdirAll(path, 0o777)); err != nil {
			return err
		}
		content, err := os.ReadFile(path + ".one")
		for i := 0; err == nil && i < times*files; i++ {
			err = os.WriteFile(filepath.Join(path, fmt.Sprintf(pattern, i)), content, 0o666)
		}
		return err
	}
}

// tenX has two counts for each cell.
func tenX(cells, genes int) maker {
	lines := func(count int, pattern string) maker {
		return written(func(w *bufio.Writer, times int) {
			for i := range times * count {
				fmt.Fprintf(w, pattern, i)
			}
		})
	}
	counts := written(func(w *bufio.Writer, times int) {
		fmt.Fprintf(w, "%%%%MatrixMarket matrix coordinate integer general\n%d %d %d\n", genes, times*cells, 2*times*cells)
		for j := range times * cells {
			fmt.Fprintf(w, "%d %d %d\n%d %d 1\n", 1+j%3, j+1, 5+j%7, 4+j%(genes-3), j+1)
		}
	})
	return func(path string, times int) error {
		return cmp.Or(os.MkdirAll(path, 0o777), counts(filepath.Join(path, "matrix.mtx"), times),
			lines(genes, "G%d\n")(filepath.Join(path, "genes.tsv"), 1), lines(cells, "%016d-1\n")(filepath.Join(path, "barcodes.tsv"), times))
	}
}

func libsvm(rows, each int) maker {
	return written(func(w *bufio.Writer, times int) {
		cells(times*rows, each, 0, func(i, j int, value float64) {
			if j == 0 {
				fmt.Fprint(w, "\n", i%3)
			}
			fmt.Fprintf(w, " %d:%.1f", 1+5*j+i%5, value)
		})
	})
}

// longLine ends in a line of 200 MiB.
func longLine(start, field string) maker {
	return written(func(w *bufio.Writer, _ int) {
		fmt.Fprint(w, start)
		for range 200 {
			fmt.Fprint(w, strings.Repeat(field, 1<<20/len(field)))
		}
	})
}

// longWindow packs a file that asks for the window of zstd --long=26.
func longWindow(plain maker) maker {
	return func(path string, times int) error {
		packed, err := os.Create(path)
		if err != nil {
			return err
		}
		defer packed.Close()
		// The encoder's window is small, since a child inherits this program's peak.
		made := plain(path+".plain", times)
		content, err := os.Open(path + ".plain")
		encoder, refused := zstd.NewWriter(packed, zstd.WithWindowSize(1<<20), zstd.WithEncoderLevel(zstd.SpeedFastest))
		if err := cmp.Or(made, err, refused, os.Remove(path+".plain")); err != nil {
			return err
		}
		defer content.Close()
		_, err = encoder.ReadFrom(content)
		err = cmp.Or(err, encoder.Close())
		const windowDescriptor, of64MiB = 5, (26 - 10) << 3 // RFC 8878, 3.1.1.1.2
		_, patched := packed.WriteAt([]byte{of64MiB}, windowDescriptor)
		return cmp.Or(err, patched)
	}
}
