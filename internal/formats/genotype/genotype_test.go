package genotype

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// vcf returns a file of the samples x, y and z. Spaces stand for tabs.
func vcf(records ...string) string {
	return strings.ReplaceAll("##fileformat=VCFv4.3\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT x y z\n"+strings.Join(records, "\n")+"\n", " ", "\t")
}

var oddVCF = vcf(
	"chr1 10 rs1 A G . PASS . GT 0/0 0|1 1/1",
	"chr1 20 . c t . . . GT:DP 1/0:7 ./.:0 1|1:12",
	"chr1 30 rs3 A G,T . PASS . GT 0/2 0/1 1/1",
	"chr1 40 rs4 A . . q10 . GT 0/0 . 0/0",
	"chr1 50 rs5 A G . PASS . DS 0.1 1 2",
	"chr1 60 rs6 A G,<NON_REF> . PASS . GT |0|1 2/2 ./1",
	"chrX 70 rs6 AT A . PASS . GT 1 0 0/1",
)

const (
	bed = BedMagic + "\x38\x1e"
	bim = "1\trs1\t0\t1e+05\tG\tA\n23\trs2\t0.5\t20\t0\tC\n"
	fam = "f x 0 0 1 2\nf y 0 0 2 1\ng z x y 0 -9\n"
)

func account(t *testing.T, memory int64) context.Context {
	ctx := run.Begin(t.Context(), memory)
	t.Cleanup(func() { run.End(ctx) })
	return ctx
}

func openVCF(t *testing.T, text string, opts options.Read) (source.Reader, error) {
	return OpenVCF(account(t, 64e6), source.Bytes("a.vcf", []byte(text)), opts)
}

func openSet(ctx context.Context, bed, bim, fam string, opts options.Read) (source.Reader, error) {
	return readSet(ctx, source.Bytes("a.bed", []byte(bed)), source.Bytes("a.bim", []byte(bim)), source.Bytes("a.fam", []byte(fam)), opts)
}

// describe returns all that a reader gives.
func describe(r source.Reader, err error) string {
	if err != nil {
		return err.Error()
	}
	b, err := r.Abilities().Index.ReadRows(0, r.Schema().Rows, nil)
	if err != nil {
		return err.Error()
	}
	var codes []string
	for _, remark := range r.Remarks() {
		if remark.Level != matrix.Note {
			codes = append(codes, remark.Code)
		}
	}
	return fmt.Sprint(r.Schema().Names, r.Schema().Variants, b.Labels, b.Values.(*matrix.Dense[float64]).Transpose().Data, codes)
}

// saved are the ways in which people save text.
var saved = []func(string) string{
	func(s string) string { return s },
	func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
	func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	func(s string) string { return strings.ReplaceAll(s, "\n", "\t\n\n") },
	strings.TrimSpace,
}

func TestOddCallsGetTheirOutcome(t *testing.T) {
	const want = "[rs1 1:20:C:T rs4 1:60:A:G X:70:AT:A] [{1 10 A G} {1 20 C T} {1 40 A .} {1 60 A G} {X 70 AT A}] [[x y z]] " +
		"[0 1 2 1 NaN 2 0 NaN 0 1 NaN NaN 2 0 1] [variants-named multiallelic-sites sites-without-calls filtered-sites haploid-calls half-calls]"
	const wantSet = "[rs1 rs2] [{1 100000 A G} {X 20 C .}] [[x y z] [f f g] [1 2 0] [2 1 -9]] [2 1 0 1 0 NaN] [chromosome-codes]"
	for i, save := range saved {
		if got := describe(openVCF(t, save(oddVCF), options.Read{})); got != want {
			t.Errorf("VCF %d: got %s", i, got)
		}
		if got := describe(openSet(account(t, 0), bed, save(bim), save(fam), options.Read{})); got != wantSet {
			t.Errorf("file set %d: got %s", i, got)
		}
	}
}

func TestOtherSpeciesKeepTheirChromosomes(t *testing.T) {
	if got := describe(openSet(account(t, 0), bed, "29"+bim[1:], fam, options.Read{})); !strings.Contains(got, "{23 20") {
		t.Error(got)
	}
}

func TestColumnsAreChosen(t *testing.T) {
	r, err := openSet(account(t, 0), bed, bim, fam, options.Read{Exclude: []string{"rs1", "SEX"}, ID: []string{"FID"}})
	if got := describe(r, err); got != "[rs2] [{X 20 C .}] [[x y z] [f f g] [2 1 -9]] [1 0 NaN] [chromosome-codes]" || r.Schema().ID != 1 {
		t.Error(got)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	one := func(calls string) string { return vcf("1 1 a A G . . . GT 0/0 0/1 1/1", "1 2 b A G . . . GT "+calls) }
	for text, want := range map[string]string{
		one("0/0 0/1"):                          "a.vcf, line 4: it has 11 fields, but the header has 12",
		one("0/0 0/2 0/0"):                      `line 4: sample "y": "0/2" is not a genotype of the record's 2 alleles`,
		one("0/0 0/0 0/"):                       `sample "z": "0/" is not`,
		one("0/0 0/10 0/0"):                     `"0/10" is not`,
		one("0/0/1/1 0/0 0/0"):                  "only haploid and diploid",
		vcf("1 1 a A . . . . GT 0/1 0/0 0/0"):   "1 allele",
		vcf("1 one a A G . . . GT 0/1 0/0 0/0"): `line 3: the position "one"`,
		vcf("1 1 a A G . . . DS 1 0 0"):         "no variant with two alleles and genotypes",
		oddVCF + oddVCF:                         "line 10: a header comes among the records",
		"#CHROM\tPOS\tID\tREF\tALT\n":           "no samples",
		"##fileformat=VCFv4.2\n1\t2\n":          "lacks the line #CHROM",
	} {
		if got := describe(openVCF(t, text, options.Read{})); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, c := range [][4]string{
		{bed[:4], bim, fam, "a.bed: it has 4 bytes, but the 3 samples of a.fam and the 2 variants of a.bim take 5"},
		{bed, bim, fam[:24], "calls for more than the 2 samples of a.fam"},
		{"\x6c\x1b\x00\x38\x1e", bim, fam, "one sample after another"},
		{"\x6c\x1b\x10\x38\x1e", bim, fam, ".pgen"},
		{bed, bim + "1 rs3 0 5\n", fam, "a.bim, line 3: it has 4 fields"},
		{bed, bim, "\n", "a.fam: it has no lines"},
		{bed, bim, "f Jos\xe9 0 0 0 0\n", "Options.Encoding"},
	} {
		if got := describe(openSet(account(t, 0), c[0], c[1], c[2], options.Read{})); !strings.Contains(got, c[3]) {
			t.Errorf("got %s, want %s", got, c[3])
		}
	}
}

// Rows come from slabs, which read whole variants if those are short and parts of them otherwise.
func TestRowsAreTheSameInAnyMemory(t *testing.T) {
	for _, shape := range [][2]int{{800, 600}, {20_000, 70}} {
		n, m := shape[0], shape[1]
		random, calls := rand.New(rand.NewPCG(1, 2)), make([]byte, m*n/4)
		for i := range calls {
			calls[i] = byte(random.Uint32())
		}
		r, err := openSet(account(t, 0), BedMagic+string(calls), strings.Repeat("1 . 0 1 A C\n", m), strings.Repeat("f x 0 0 0 0\n", n), options.Read{})
		if err != nil {
			t.Fatal(err)
		}
		for _, quads := range []int{n, 7} {
			r.(*reader).slabQuads = quads
			r.Close()
			for range 30 {
				from := random.IntN(n - 9)
				b, err := r.Abilities().Index.ReadRows(from, from+9, nil)
				if err != nil {
					t.Fatal(err)
				}
				for at, got := range b.Values.(*matrix.Dense[float64]).Data {
					i, j := from+at/m, at%m
					if want := []float64{2, math.NaN(), 1, 0}[calls[(j*n+i)/4]>>(i%4*2)&3]; math.Float64bits(got) != math.Float64bits(want) {
						t.Fatalf("%v in slabs of %d: row %d, column %d is %g, not %g", shape, quads, i, j, got, want)
					}
				}
			}
		}
	}
}

func checkFuzzed(t *testing.T, r source.Reader, err error) {
	if err != nil {
		return
	}
	s := r.Schema()
	b, err := r.Next(t.Context())
	if err != nil || b.Validate() != nil || len(s.Names) != s.Cols || len(s.Variants) != s.Cols {
		t.Fatalf("%+v: %v", s, err)
	}
	if slices.ContainsFunc(s.Variants, func(v matrix.Variant) bool {
		var back matrix.Variant
		text, _ := v.MarshalText()
		return back.UnmarshalText(text) != nil || back != v
	}) {
		t.Errorf("a model could not keep %v", s.Variants)
	}
}

func FuzzVCF(f *testing.F) {
	testkit.Fuzz(f, 200, [][]byte{[]byte(oddVCF)}, func(t *testing.T, data []byte) {
		r, err := openVCF(t, string(data), options.Read{Threads: 1})
		checkFuzzed(t, r, err)
	})
}

func FuzzFileSet(f *testing.F) {
	testkit.Fuzz(f, 200, [][]byte{[]byte(bed + "|" + bim + "|" + fam)}, func(t *testing.T, data []byte) {
		parts := append(strings.SplitN(string(data), "|", 3), "", "")
		r, err := openSet(account(t, 64e6), parts[0], parts[1], parts[2], options.Read{})
		checkFuzzed(t, r, err)
	})
}
