package spark

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format"
)

// Source is what is read. Without paths it is the DataFrame of the job that
// started this program.
type Source struct {
	Paths   []string          `json:"paths"`
	Format  string            `json:"format"`  // our name for it, or Spark's, or "table"; empty to go by the files
	Options map[string]string `json:"options"` // of Spark's reader
	Output  string            `json:"output"`  // the folder for the scores, which must not exist
}

// sparkFormats are Spark's names for the formats of files, by extension.
var sparkFormats = map[string]string{
	".csv": "csv", ".tsv": "csv", ".json": "json", ".jsonl": "json", ".ndjson": "json",
	".orc": "orc", ".libsvm": "libsvm", ".svm": "libsvm", ".parquet": "parquet",
}

// extensionOf returns that of a path, without that of its compression.
func extensionOf(name string) string {
	name = strings.ToLower(strings.TrimRight(name, "/"))
	for _, compressed := range []string{".gz", ".bz2", ".zst", ".snappy", ".lz4", ".deflate"} {
		name = strings.TrimSuffix(name, compressed)
	}
	return path.Ext(name)
}

// ByOurReaders reports whether the workers parse the bytes. Otherwise Spark gives them rows.
func (s Source) ByOurReaders() bool {
	switch name := strings.ToLower(s.Format); {
	case len(s.Paths) == 0 || len(s.Options) > 0:
		return false
	case name == "":
		return extensionOf(s.Paths[0]) != ".orc"
	default:
		return slices.Contains(format.Formats(), name) || format.DataFormat("."+name) != ""
	}
}

// forSpark fills in the format, and the options that keep Spark's readers from
// passing over a fault in silence. The extension is that of the files.
func (s Source) forSpark(extension string) Source {
	if len(s.Paths) > 0 {
		s.Format = cmp.Or(strings.ToLower(s.Format), sparkFormats[extension], "parquet")
	}
	options := map[string]string{}
	switch s.Format {
	case "csv":
		options = map[string]string{"header": "true", "mode": "FAILFAST", "enforceschema": "false", "escape": `"`}
		if extension == ".tsv" {
			options["sep"] = "\t"
		}
	case "json":
		options["mode"] = "FAILFAST"
	}
	for _, key := range slices.Sorted(maps.Keys(s.Options)) {
		options[strings.ToLower(key)] = s.Options[key] // Spark ignores their case
	}
	s.Options = options
	return s
}

// settleEscape has Spark open a source. Spark must be told how CSV holds a quote, so unless the user
// has said it, the standard way is tried first, and then that of Spark's own writer if the rows show it.
func (s Source) settleEscape(extension string, open func(Source) (answer, error)) (answer, error) {
	told := slices.ContainsFunc(slices.Collect(maps.Keys(s.Options)), func(key string) bool { return strings.EqualFold(key, "escape") })
	s = s.forSpark(extension)
	a, err := open(s)
	// Spark refuses a row whose quotes it misreads, or else leaves the cell as it was written.
	misread := err != nil && strings.Contains(err.Error(), `\"`) ||
		slices.ContainsFunc(slices.Concat(a.Sample...), func(cell string) bool { return strings.HasPrefix(cell, `"`) && strings.Contains(cell, `\"`) })
	if told || s.Format != "csv" || !misread {
		return a, err
	}
	s.Options["escape"] = `\`
	return open(s)
}
