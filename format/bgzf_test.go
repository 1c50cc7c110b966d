package format

import (
	"compress/gzip"
	"strings"
	"testing"
)

func TestBgzippedFileMustBeWhole(t *testing.T) {
	var blocks strings.Builder
	for _, text := range []string{"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tx\ty\n1\t5\ta\tA\tC\t.\t.", "\t.\tGT\t0/1\t1/1\n"} {
		w := gzip.NewWriter(&blocks)
		w.Extra = []byte("BC\x02\x00\x00\x00")
		_, err := w.Write([]byte(text))
		must(t, err)
		must(t, w.Close())
	}
	for _, name := range []string{"a.vcf.gz", "a.vcf.bgz"} {
		got, _ := read(t, Options{}, put(t, name, blocks.String()+bgzfEnd))
		sameRows(t, name, got.rows, [][]float64{{1}, {2}})
		refused(t, "cut short", Options{}, put(t, name, blocks.String()))
	}
}
