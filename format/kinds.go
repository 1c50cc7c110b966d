package format

import (
	"context"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/fitted/npyheader"
	"github.com/eckart-go/eckart/internal/formats/arrow"
	"github.com/eckart-go/eckart/internal/formats/declared"
	"github.com/eckart-go/eckart/internal/formats/genotype"
	"github.com/eckart-go/eckart/internal/formats/h5data"
	"github.com/eckart-go/eckart/internal/formats/hdf5"
	"github.com/eckart-go/eckart/internal/formats/idx"
	"github.com/eckart-go/eckart/internal/formats/images"
	"github.com/eckart-go/eckart/internal/formats/jsonl"
	"github.com/eckart-go/eckart/internal/formats/libsvm"
	"github.com/eckart-go/eckart/internal/formats/literal"
	"github.com/eckart-go/eckart/internal/formats/market"
	"github.com/eckart-go/eckart/internal/formats/npy"
	"github.com/eckart-go/eckart/internal/formats/npz"
	"github.com/eckart-go/eckart/internal/formats/parquet"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/formats/tenx"
	"github.com/eckart-go/eckart/internal/formats/vecs"
	"github.com/eckart-go/eckart/internal/formats/xlsx"
	"github.com/eckart-go/eckart/internal/run"
)

var (
	tableOptions = []string{"Skip", "SkipAfterHeader", "SkipFooter", "Triplets"}
	textOptions  = append([]string{"Field"}, tableOptions...)
	typedOptions = []string{"Field", "SkipAfterHeader", "SkipFooter", "Triplets"}
)

// kinds lists the formats of single files. The first is for what no other claims.
var kinds = []kind{
	{name: "csv", extensions: []string{".csv"}, open: table.Open, create: table.CreateCSV, takes: textOptions, selects: true, lines: true, slices: true},
	{name: "tsv", extensions: []string{".tsv", ".tab"}, open: table.Open, create: table.CreateTSV, takes: textOptions, selects: true, lines: true, slices: true},
	{
		name: "xlsx", extensions: []string{".xlsx", ".xlsm"}, magic: isWorkbook, open: xlsx.Open, create: xlsx.Create,
		takes: append([]string{"Sheet"}, textOptions...), binary: true, seeks: true, selects: true,
	},
	{name: "jsonl", extensions: []string{".jsonl", ".ndjson", ".json"}, magic: isJSON, open: table.Typed(jsonl.Open), create: jsonl.Create, takes: typedOptions, selects: true, lines: true, slices: true},
	{name: "arff", extensions: []string{".arff"}, magic: declared.BeginsARFF, open: declared.OpenARFF, takes: []string{"SkipFooter"}, selects: true},
	{name: "geo", extensions: []string{".soft"}, magic: declared.BeginsGEO, open: declared.OpenGEO, takes: []string{"SkipFooter"}, selects: true},
	{name: "word2vec", extensions: []string{".vec", ".glove"}, open: table.OpenWords, takes: tableOptions, selects: true},
	{
		name: "plink", magic: begins("FID IID PAT MAT SEX PHENOTYPE ", "FID\tIID\tPAT\tMAT\tSEX\tPHENOTYPE\t"),
		open: openGenotypes, takes: tableOptions, selects: true,
	},
	{name: "vcf", extensions: []string{".vcf"}, magic: genotype.BeginsVCF, open: genotype.OpenVCF, selects: true},
	{name: "npy", extensions: []string{".npy"}, magic: begins(npyheader.Magic), open: npy.Open, create: npy.Create, binary: true},
	{name: "npz", extensions: []string{".npz"}, magic: isArrays, open: npz.Open, create: npz.Create, takes: []string{"Array"}, binary: true, seeks: true},
	{
		name: "parquet", extensions: []string{".parquet", ".parq", ".pq"}, open: table.Typed(parquet.Open), create: parquet.Create,
		magic: begins("PAR1\x15"), // with the start of a page or footer, as a table's first name may be PAR1
		takes: typedOptions, binary: true, seeks: true, selects: true, slices: true,
	},
	{
		name: "arrow", extensions: []string{".arrow", ".feather", ".ipc"}, magic: begins(arrow.FileMagic), open: table.Typed(arrow.Open), create: arrow.CreateFile,
		takes: typedOptions, binary: true, seeks: true, selects: true,
	},
	{
		name: "arrows", extensions: []string{".arrows"}, magic: begins(arrow.StreamMagic), open: table.Typed(arrow.Open), create: arrow.CreateStream,
		takes: typedOptions, binary: true, selects: true,
	},
	{
		name: "hdf5", extensions: []string{".h5", ".h5ad", ".hdf5", ".hdf", ".h5mu", ".loom"}, magic: begins(hdf5.Signature), open: h5data.Open,
		takes: []string{"Array", "Layer", "Genome", "FeatureType"}, binary: true, seeks: true, selects: true,
	},
	{name: "mtx", extensions: []string{".mtx", ".mm"}, magic: market.Begins, open: market.Open, create: market.Create},
	{name: "libsvm", extensions: []string{".libsvm", ".svm", ".svmlight"}, magic: libsvm.Begins, open: libsvm.Open, takes: []string{"Width"}},
	{name: "libsvm0", open: libsvm.OpenFromZero, takes: []string{"Width"}},
	{name: "fvecs", extensions: []string{".fvecs"}, open: vecs.Opener(raw.Float, 4), create: vecs.CreateFloats, binary: true},
	{name: "bvecs", extensions: []string{".bvecs"}, open: vecs.Opener(raw.Unsigned, 1), binary: true},
	{name: "ivecs", extensions: []string{".ivecs"}, open: vecs.Opener(raw.Signed, 4), binary: true},
	{name: "f32", extensions: []string{".f32", ".raw", ".float32"}, open: vecs.OpenBare, takes: []string{"Width"}, binary: true},
	{name: typedFormat, open: literal.Open},
	{name: "idx", extensions: []string{".idx"}, magic: idx.Begins, open: idx.Open, binary: true},
}

// folderKinds lists the formats that are folders. The first that matches is taken.
var folderKinds = []folderKind{
	tenxFolder,
	bedFolder,
	textFolder,
	{kind: kind{name: "images"}, matches: images.Matches, reads: images.Pictures, open: images.Open},
}

// tenxFolder is found by findSamples.
var tenxFolder = folderKind{kind: kind{name: "10x", takes: []string{"Genome", "FeatureType"}, selects: true}, reads: tenx.Members, open: tenx.Open}

// openGenotypes reads the table of PLINK's --export A, whose first six columns describe the person.
func openGenotypes(ctx context.Context, in source.Input, opts Options) (source.Reader, error) {
	if len(opts.Columns) == 0 {
		for _, name := range []string{"IID", "FID", "PAT", "MAT", "SEX", "PHENOTYPE"} {
			if !slices.Contains(opts.Exclude, name) && opts.Weights != name {
				opts.ID = append(slices.Clip(opts.ID), name)
			}
		}
	}
	return table.Open(ctx, in, opts)
}

// modelMember is the first member of a saved model or summary.
const modelMember = "meta.json"

func isArrays(head string) bool {
	member := firstMember(head)
	return member == modelMember || strings.HasSuffix(member, ".npy")
}

func isWorkbook(head string) bool {
	return begins("[Content_Types].xml", "_rels/", "xl/", "docProps/")(firstMember(head))
}

// jsonStart asks for more than a bracket, with which a table may begin too, as in "[mg/l]" or R's "[,1]".
var jsonStart = run.Pattern(`^\s*(\{\s*"|\[\s*[-\d]\S*,)`)

func isJSON(head string) bool {
	return strings.ContainsAny(head, "[{") && jsonStart().MatchString(strings.TrimPrefix(head, "\uFEFF"))
}
