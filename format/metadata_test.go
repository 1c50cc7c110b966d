package format

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/formats/metadata"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/testkit"
)

// withSheet saves data and a sample sheet, and returns the data's path.
func withSheet(t *testing.T, opts *Options, data, sheet string) string {
	t.Helper()
	dir := t.TempDir()
	opts.Metadata = filepath.Join(dir, "sheet.txt")
	must(t, os.WriteFile(opts.Metadata, []byte(sheet), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "x.csv"), []byte(data), 0o600))
	return filepath.Join(dir, "x.csv")
}

func TestMetadataFindsItsKey(t *testing.T) {
	const plain, grouped = "id,x\na,1\nb,2\nc,4\n", "id,sex,arm,x\nq-1,1,on,1\nr-1,2,off,2\ns-1,1,on,4\n"
	labelled := Options{ID: []string{"id,sex"}}
	keyed := func(o Options, key string) Options { o.MetadataKey = key; return o }
	for name, c := range map[string]struct {
		data, sheet string
		opts        Options
		want        string // the last label, or a part of the error
	}{
		"no header":                  {plain, "c\tz\na\tx\nb\ty\n", Options{}, `V2["x" "y" "z"]`},
		"no header, first is spare":  {plain, "d x\na x\nb y\nc z\n", Options{}, `V2["x" "y" "z"]`},
		"R's header":                 {plain, "\"g\"\n\"b\" \"y\"\n\"a\" \"x\"\n", Options{}, `g["x" "y" ""]`},
		"title, comment and blank":   {plain, "Samples\n# note\nn;g\n\na;1,5\nb;y z\n;\n", Options{}, `g["1,5" "y z" ""]`},
		"a line twice":               {plain, "n,g\na,x\na,x\nb,y\n", Options{}, `g["x" "y" ""]`},
		"a name that is taken":       {plain, "n,x\na,7\n", Options{}, `x_metadata["7" "" ""]`},
		"the ID's name wins":         {plain, "id,mate\na,b\nd,a\nb,c\n", Options{}, `mate["b" "c" ""]`},
		"many rows to a line":        {grouped, "arm,g\noff,x\non,y\n", labelled, `g["y" "x" "y"]`},
		"the same, by another name":  {grouped, "n,g\noff,x\non,y\n", keyed(labelled, "n"), `g["y" "x" "y"]`},
		"an ending, not the group":   {grouped, "n,arm,g\nq,on,x\nr,off,y\ns,on,z\n", labelled, `g["x" "y" "z"]`},
		"codes match by chance":      {grouped, "n,g\n1,x\n2,y\n", keyed(labelled, "n"), "has none of the labels"},
		"headings above the names":   {plain, "sample,design\nid,arm\na,x\nb,y\nc,x\n", Options{}, `arm["x" "y" "x"]`},
		"merged headings":            {plain, "who,design,\nn,arm,dose\na,x,1\nb,y,2\nc,x,3\n", Options{}, `dose["1" "2" "3"]`},
		"units below the names":      {plain, "n,dose\n,mg\na,1\nb,2\nc,3\n", Options{}, `dose["1" "2" "3"]`},
		"the key names the header":   {plain, "Q1,Q2\nwho,dose\na,1\nb,2\nc,3\n", keyed(Options{}, "who"), `dose["1" "2" "3"]`},
		"two headers of equal merit": {plain, "Q1,Q2\nwho,dose\na,1\nb,2\nc,3\n", Options{}, "use Options.MetadataKey Q1; if line 2 has the names, use Options.MetadataKey who"},
		"the name of a score":        {plain, "n,PCo1\na,1\nb,2\nc,3\n", Options{}, "PCo1_metadata["},
		"QIIME's types, moved":       {plain, "dose,n\nnumeric,#q2:types\n1,a\n2,b\n3,c\n", Options{}, `dose["1" "2" "3"]`},
		"a ragged row":               {plain, "n,g\na,x\nb,y,z\nc,x\n", Options{}, "line 3"},
		"an empty file":              {plain, "", Options{}, "sheet.txt"},
	} {
		path := withSheet(t, &c.opts, c.data, c.sheet)
		all, err := Read(t.Context(), c.opts, path)
		got := fmt.Sprint(err)
		if last := len(all.Labels) - 1; err == nil {
			got = fmt.Sprintf("%s%q", all.LabelNames[last], all.Labels[last])
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestMetadataTellsOfTwoHeaders(t *testing.T) {
	for top, want := range map[string]string{
		"id,Q2,Q3\nwho,arm,dose\n":                    `those of line 1 ("id", "Q2", "Q3"), not of line 2; Options.MetadataKey who takes the other`,
		"n,arm,dose\n#Q2:types,categorical,numeric\n": "",
		"n,arm,dose\n,,mg\n":                          "those of line 1",
		"Q1,Q2,Q3\nid,arm,dose\n":                     "those of line 2",
		"n,arm,dose\nd,z,0\n":                         "", // a sample that the data lacks
		"n,arm,dose\nd,x,none\n":                      "",
	} {
		var opts Options
		path := withSheet(t, &opts, "id,x\na,1\nb,2\nc,4\n", top+"a,x,1\nb,y,2\nc,x,3\n")
		all, err := Read(t.Context(), opts, path)
		must(t, err)
		if got := fmt.Sprint(all.Remarks()); !strings.Contains(got, want) || strings.Contains(got, "two header rows") != (want != "") {
			t.Errorf("%q: got %s, want %s", top, got, want)
		}
	}
}

func TestMetadataIsIndexedAndWatched(t *testing.T) {
	opts := Options{Triplets: []string{"cell", "gene", "count"}}
	path := withSheet(t, &opts, "cell,gene,count\na,g,1\nb,h,3\nc,g,4\n", "n,g\nc,z\nb,y\n")
	r, err := Open(t.Context(), opts, path)
	must(t, err)
	defer r.Close()
	labels, err := r.Abilities().Labels(1, 3)
	if must(t, err); !slices.Equal(labels[1], []string{"y", "z"}) {
		t.Errorf("the labels of the last rows are %q", labels)
	}
	if remarks := fmt.Sprint(r.Remarks()); !strings.Contains(remarks, "lacks 1 of the 3 rows") {
		t.Errorf("before any pass, the remarks are %s", remarks)
	}
	must(t, os.WriteFile(opts.Metadata, []byte("n,g\n"), 0o600))
	if err := r.Unchanged(); !errors.Is(err, ErrChanged) {
		t.Errorf("after the sheet has changed: %v", err)
	}
}

func TestPublicSampleSheets(t *testing.T) {
	for _, c := range []struct {
		data, sheet, label string
		opts               Options
		row                int
		want               string
	}{
		{"bulk/pasilla_gene_counts.tsv", "bulk/pasilla_sample_annotation.csv", "type", Options{Transpose: true}, 2, "paired-end"},
		{"plink/hm3.bed", "plink/hm3_pops.txt", "population", Options{Columns: []string{"1-9"}}, 0, "ASW"},
		{"vcf/Khuman.vcf.gz", "vcf/Khuman_pop.info", "V2", Options{}, 0, "CEU"},
	} {
		folder := testkit.Data(t, "biology")
		c.opts.Metadata = filepath.Join(folder, c.sheet)
		all, err := Read(t.Context(), c.opts, filepath.Join(folder, c.data))
		must(t, err)
		if got := all.Labels[slices.Index(all.LabelNames, c.label)]; got[c.row] != c.want || slices.Contains(got, "") {
			t.Errorf("%s gives %q", c.sheet, got)
		}
	}
}

func FuzzMetadata(f *testing.F) {
	seeds := [][]byte{[]byte("n,g\na1,\"x,y\"\nb1,2\n"), []byte("t\n#c\na x\nb x\n"), []byte("\"g\"\n\"a1\"\t\"x\"\n\"b1\"\t\"y\"\n")}
	testkit.Fuzz(f, 300, seeds, func(t *testing.T, sheet []byte) {
		ctx := run.Begin(t.Context(), fuzzMemory)
		defer run.End(ctx)
		cells, err := table.ReadCells(ctx, source.Bytes("sheet", sheet), "")
		if err != nil {
			return
		}
		data, err := byFormat("csv").open(ctx, source.Bytes("x", []byte("id,x\na1,1\nb1,2\n")), Options{Threads: 1})
		must(t, err)
		defer data.Close()
		if joined, err := metadata.Join(ctx, "x", data, cells, "", new(run.Log)); err == nil {
			b, err := joined.Next(ctx)
			if must(t, errors.Join(err, b.Validate())); len(b.Labels) != len(joined.Schema().LabelNames) {
				t.Errorf("%q gives the labels %q", sheet, b.Labels)
			}
		}
	})
}
