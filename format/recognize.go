package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/formats/source"
)

// kind is a format.
type kind struct {
	name       string
	extensions []string
	magic      func(head string) bool // whether a file begins as only this format does; may be nil
	open       source.Opener
	create     source.Creator // nil if it is only read
	takes      []string       // which of the options that only some formats have it heeds
	binary     bool           // it cannot be shown on a terminal
	seeks      bool           // its reader needs Input.At
	selects    bool           // its reader chooses columns itself
}

// Formats returns the names that [Options].Format takes.
func Formats() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	for _, k := range folderKinds {
		names = append(names, k.name)
	}
	return names
}

func begins(prefixes ...string) func(head string) bool {
	return func(head string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(head, prefix) })
	}
}

func findKind(matches func(kind) bool) *kind {
	if i := slices.IndexFunc(kinds, matches); i >= 0 {
		return &kinds[i]
	}
	return nil
}

// byFormat returns the kind with that name or extension, or nil.
func byFormat(format string) *kind {
	format = strings.ToLower(strings.TrimPrefix(format, "."))
	return cmp.Or(findKind(func(k kind) bool { return k.name == format }), byName("."+format))
}

// byName returns the kind that a file's extension stands for, or nil.
func byName(name string) *kind {
	extension, _ := extensions(name)
	return findKind(func(k kind) bool { return slices.Contains(k.extensions, extension) })
}

// recognize returns the kind of an input: the one asked for, or the one that its
// first bytes leave no doubt of, or that of its extension, or else a text table.
func recognize(in source.Input, path, format string) (*kind, error) {
	first, err := head(in)
	if err != nil {
		return nil, err
	}
	if format != "" {
		if k := byFormat(format); k != nil {
			return k, nil
		}
		return nil, source.BadOption("Format", "%q is not a format of a file; choose from %s", format, strings.Join(Formats(), ", "))
	}
	named := byName(path)
	if named != nil && named.binary && (named.magic == nil || named.magic(first)) {
		return named, nil
	}
	if k := findKind(func(k kind) bool { return k.magic != nil && k.magic(first) }); k != nil {
		return k, nil
	}
	if named != nil && named.seeks && strings.HasPrefix(first, zipMagic) {
		return named, nil
	}
	for _, other := range foreign {
		if strings.HasPrefix(first, other.magic) {
			return nil, in.Errorf("it is %s", other.advice)
		}
	}
	return cmp.Or(named, &kinds[0]), nil
}

const zipMagic = "PK\x03\x04"

// firstMember returns the name of the first file in a zip archive, or "".
func firstMember(head string) string {
	if len(head) < 30 || !strings.HasPrefix(head, zipMagic) {
		return ""
	}
	return head[30:min(len(head), 30+int(head[26])+int(head[27])<<8)]
}

// foreign lists files that people may try, but that hold no format known here.
var foreign = []struct{ magic, advice string }{
	{"\x89HDF\r\n", "an HDF5 file (.h5, .h5ad, .loom), which cannot be read; save the matrix as .npy, Parquet or Matrix Market"},
	{"MATLAB ", "a MATLAB file, which cannot be read; save the matrix as CSV or Parquet"},
	{"\xd0\xcf\x11\xe0", "an old (.xls) or password-protected Excel workbook; save it as .xlsx without a password, or as CSV"},
	{"\xfd7zXZ\x00", "compressed with xz; unpack it, or pipe xz -dc into -"},
	{"7z\xbc\xaf", "a 7-Zip archive; unpack it and name the file inside"},
	{zipMagic, "a zip archive that is no workbook or .npz, or is cut short; unpack it and name the file inside"},
	{"\x80\x04\x95", "a Python pickle, which cannot be read; save the matrix as .npy or Parquet"},
	{"\x80\x05\x95", "a Python pickle, which cannot be read; save the matrix as .npy or Parquet"},
	{"X\n\x00\x00\x00", "an R object (.rds), which cannot be read; save the matrix as CSV or Matrix Market"},
	{"RDX3\n", "an R workspace, which cannot be read; save the matrix as CSV or Matrix Market"},
	{"SQLite format 3\x00", "an SQLite database; export a table as CSV"},
	{"FEA1", "a Feather file of version 1; save it again with a current pyarrow, or as Parquet"},
	{"%PDF-", "a PDF document, not a data file"},
	{"\x89PNG", onePicture},
	{"\xff\xd8\xff", onePicture},
	{"version https://git-lfs", "a Git LFS pointer, not the data; run git lfs pull"},
}

const onePicture = "a picture; pictures are read as data by the folder, one to a row, so name its folder"
