package format

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/eckart-go/eckart/internal/run"
)

const (
	onePicture = "a picture; pictures are read as data by the folder, one to a row, so name its folder"
	document   = "a PDF document, not a data file"
)

// foreign lists files that people may try, but that hold no format known here.
var foreign = []struct {
	magic  func(head string) bool
	advice string
}{
	{begins("MATLAB "), "a MATLAB file, which cannot be read; save the matrix as CSV or Parquet"},
	{begins("\xd0\xcf\x11\xe0"), "an old (.xls) or password-protected Excel workbook; save it as .xlsx without a password, or as CSV"},
	{begins("$FL2@(#)", "$FL3@(#)"), "an SPSS file (.sav), which cannot be read; save it as CSV or .xlsx"},
	{isStata, "a Stata file (.dta), which cannot be read; save it as CSV with export delimited"},
	{
		begins(strings.Repeat("\x00", 12)+"\xc2\xea\x81\x60", "HEADER RECORD*******LIB"),
		"a SAS data set (.sas7bdat, .xpt), which cannot be read; save it as CSV with PROC EXPORT",
	},
	{
		func(head string) bool { return firstMember(head) == "mimetype" },
		"an OpenDocument file (.ods), which cannot be read; save it as .xlsx or CSV",
	},
	{
		func(head string) bool { return begins("ustar\x00", "ustar  \x00")(head[min(257, len(head)):]) },
		"a tar archive; unpack it with tar -xf, and name the file or folder inside",
	},
	{begins("7z\xbc\xaf"), "a 7-Zip archive; unpack it and name the file inside"},
	{begins("\x04\x22\x4d\x18"), "compressed with LZ4; unpack it, or pipe lz4 -dc into -"},
	{begins(zipMagic), "a zip archive that is no workbook or .npz, or is cut short; unpack it and name the file inside"},
	{begins("\x80\x04\x95", "\x80\x05\x95"), "a Python pickle, which cannot be read; save the matrix as .npy or Parquet"},
	{begins("X\n\x00\x00\x00"), "an R object (.rds), which cannot be read; save the matrix as CSV or Matrix Market"},
	{begins("RDX3\n"), "an R workspace, which cannot be read; save the matrix as CSV or Matrix Market"},
	{begins("SQLite format 3\x00"), "an SQLite database; export a table as CSV"},
	{
		func(head string) bool { return strings.HasPrefix(head, "ORC") && strings.Contains(head, "\x00") },
		"an ORC file, which only Spark can read; save it as Parquet, or use eckart spark with Options.Format orc",
	},
	{begins("FEA1"), "a Feather file of version 1; save it again with a current pyarrow, or as Parquet"},
	{isBinaryWords, "word2vec's binary format, which cannot be read; save it as text, with binary=False in gensim's save_word2vec_format"},
	{begins("%PDF-"), document},
	{begins("\x89PNG", "\xff\xd8\xff", "II*\x00", "MM\x00*", "GIF87a", "GIF89a"), onePicture},
	{begins("version https://git-lfs"), "a Git LFS pointer, not the data; run git lfs pull"},
}

// foreignAdvice says what a file is and what to do about it, or returns "".
func foreignAdvice(head, path string) string {
	for _, other := range foreign {
		if other.magic(head) {
			return other.advice
		}
	}
	// Hadoop's codecs write no magic number.
	if extension, _ := extensions(path); slices.Contains([]string{".snappy", ".lz4", ".deflate"}, extension) && wrapsData(path) && !isText(head) && byContent(head) == nil {
		return "compressed by a codec of Hadoop's, which only Spark can read; write it with gzip, or give eckart spark any Options.Option, such as header=true"
	}
	return genotypeAdvice(head, path)
}

// isStata knows the tags of Stata 13 and later, and the release, byte order and
// file type that earlier files begin with.
func isStata(head string) bool {
	return strings.HasPrefix(head, "<stata_dta>") || len(head) > 3 && head[0] >= 104 && head[0] <= 115 && begins("\x01\x01", "\x02\x01")(head[1:])
}

var wordsStart = run.Pattern(`^\d+ \d+\n\S+ `)

// isBinaryWords knows a line of two counts, and then a word with no digits after it.
func isBinaryWords(head string) bool {
	if isText(head) {
		return false
	}
	start := wordsStart().FindString(head)
	vector := head[len(start):min(len(head), len(start)+8)]
	return start != "" && strings.Trim(vector, "0123456789+-.eE \r\n") != ""
}

// isText reports whether the first bytes of a file are UTF-8 without control characters.
func isText(head string) bool {
	for at, r := range head {
		if r < ' ' && !strings.ContainsRune("\t\n\f\r", r) || r == utf8.RuneError && utf8.FullRuneInString(head[at:]) {
			return false
		}
	}
	return true
}
