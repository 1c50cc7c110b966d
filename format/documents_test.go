package format_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// folderOf writes files, given as a name and a text for each.
func folderOf(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, file[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestWhatAFolderIsTakenFor(t *testing.T) {
	const prose, dated, table = "Boats sail.\n", "In 1984, boats sailed far away.\nIn 1985, they came home again.\n", "x,y\n1,2\n3,5\n"
	for want, folders := range map[string][][]string{
		"documents": {
			{"a.txt", prose, "b.md", prose, "README.md", prose, "c.png", "x"},
			{"a.html", "<p>boats", "b.HTM", "<p>sails", "a_files/1.js", "x", "a_files/2.css", "x", "a_files/3.json", "{}"},
			{"a.txt", dated, "b.txt", dated},
			{"news/1001", dated, "sport/1002", prose},
			{"a.txt", "\xff\xfeh\x00i\x00", "b.TXT", "\xef\xbb\xbfhi"},
		},
		"parts": {
			{"a.csv", table, "notes.txt", prose, "README.md", prose, "LICENSE", prose},
			{"a.csv", table, "b.csv", table, "c.csv", table, "notes.txt", prose, "changes.md", prose},
			{"a.csv", table, "summary.html", "<p>boats", "checks.html", "<p>sails"},
			{"part-00000", table, "part-00001", table, "_SUCCESS", ""},
			{"a", "name,town,kind,size\nann,rome,cat,1\nbob,oslo,dog,2\n", "b", "name,town,kind,size\ncy,rome,cat,4\ndi,oslo,dog,8\n"},
		},
		"Options.Format csv":  {{"a.txt", prose, "b.txt", prose, "c.csv", table}},
		"Options.Format text": {{"a.txt", prose, "b.txt", prose, "c.txt", table}, {"a.txt", prose, "b.txt", prose, "c.pdf", "%PDF-", "d.docx", "PK", "e.odt", "PK"}},
		"name the files":      {{"a.txt", table, "b.txt", table}},
	} {
		for _, files := range folders {
			all, err := format.Read(t.Context(), format.Options{}, folderOf(t, files...))
			got := map[bool]string{true: "documents", false: "parts"}[all.Schema().Tokenizer == matrix.UnicodeWords]
			if err != nil {
				got = err.Error()
			}
			if err == nil && got != want || !strings.Contains(got, want) || err != nil && !strings.Contains(want, " ") {
				t.Errorf("%q: got %s, want %s", files, got, want)
			}
		}
	}
}

func TestDocumentsAreCountsOfWords(t *testing.T) {
	dir := folderOf(t, "d10.txt", "The boat, the BOAT's sail.", "d2.txt", "A moon and a boat", "more/empty.txt", "")
	describe := func(opts format.Options, names ...string) string {
		all, err := format.Read(t.Context(), opts, names...)
		if err != nil {
			return err.Error()
		}
		counts := all.Values.(*matrix.CSR[float64])
		return fmt.Sprint(all.Names, counts.Offsets, counts.Indices, counts.Values, all.Labels)
	}
	known := matrix.Contract{Cols: 2, Names: []string{"sail", "oven"}, Coding: matrix.Coding{Tokenizer: matrix.UnicodeWords}}
	for want, got := range map[string]string{
		"[boat moon sail] [0 2 4 4] [0 1 0 2] [1 1 2 1] [[d2.txt d10.txt more/empty.txt] [. . more]]": describe(format.Options{}, dir),
		"[a and boat moon sail the] [0 4 7 7]":                                                        describe(format.Options{AllWords: true}, dir),
		"[sail oven] [0 0 1 1] [0] [1]":                                                               describe(format.Options{Expect: known}, dir),
		"[boat moon] [0 2]":                                                                           describe(format.Options{Format: "text"}, filepath.Join(dir, "d2.txt")),
		"d2.txt has none of the model's words":                                                        describe(format.Options{Expect: known}, filepath.Join(dir, "d2.txt")),
		"b.txt, line 2: \"caf\\xe9\" is not UTF":                                                      describe(format.Options{}, folderOf(t, "a.txt", "tea", "b.txt", "tea\ncaf\xe9")),
		"[café tea]":                                                                                  describe(format.Options{Encoding: "latin1"}, folderOf(t, "a.txt", "tea", "b.txt", "tea\ncaf\xe9")),
		"only common words":                                                                           describe(format.Options{}, folderOf(t, "a.txt", "the", "b.txt", "and")),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestManyDocumentsLoseTheirCommonWordsAndKeepToTheirMemory(t *testing.T) {
	var files []string
	for i := range 30 {
		text := "und"
		for w := range 300 {
			text += fmt.Sprintf(" w%dx%d", i/2, w)
		}
		files = append(files, fmt.Sprint(i, ".txt"), text)
	}
	dir := folderOf(t, files...)
	testkit.Suffices(t, "documents", func(ctx context.Context, memory int64) error {
		all, err := format.Read(ctx, format.Options{Memory: memory, Threads: 1}, dir)
		if err == nil && (len(all.Names) != 15*300 || slices.Contains(all.Names, "und") || all.Values.At(29, slices.Index(all.Names, "w14x7")) != 1) {
			t.Errorf("got %d words", len(all.Names))
		}
		return err
	})
}

func TestEachDocumentHasItsOwnEncoding(t *testing.T) {
	dir := folderOf(t, "ansi.txt", "caf\xe9", "utf8.txt", "café", "marked.txt", "\xff\xfec\x00a\x00f\x00\xe9\x00", "page.html", "<p>caf\xe9")
	all, err := format.Read(t.Context(), format.Options{Format: "text", Encoding: "windows-1252"}, dir)
	if err != nil || !slices.Equal(all.Names, []string{"café"}) {
		t.Errorf("got %q and %v", all.Names, err)
	}
	if _, err = format.Read(t.Context(), format.Options{Format: "text", Encoding: "ansi"}, filepath.Join(dir, "utf8.txt")); err == nil {
		t.Error("an unknown encoding passed")
	}
}

func TestAPageIsReadInTheEncodingThatItDeclares(t *testing.T) {
	const tea = "\xf7\xe0\xe9" // in windows-1251
	dir := folderOf(t,
		"new.html", `<!-- <meta charset="koi8-r"> --><meta charset="windows-1251"><p>`+tea,
		"old.htm", `<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=Windows-1251"><p>`+tea,
		"feed.xml", `<?xml version="1.0" encoding='cp1251'?><a>`+tea+"</a>",
		"converted.html", `<meta charset="windows-1251"><p>чай`)
	for _, encoding := range []string{"", "windows-1252"} {
		all, err := format.Read(t.Context(), format.Options{Format: "text", Encoding: encoding}, dir)
		if err != nil || all.Len() != 4 || !slices.Equal(all.Names, []string{"чай"}) {
			t.Errorf("under %q got %q and %v", encoding, all.Names, err)
		}
	}
	dir = folderOf(t, "false.html", "<meta charset=utf-8><p>caf\xe9", "none.html", "<meta charset=ansi><p>caf\xe9")
	all, err := format.Read(t.Context(), format.Options{Format: "text", Encoding: "windows-1252"}, dir)
	if err != nil || !slices.Equal(all.Names, []string{"café"}) {
		t.Errorf("got %q and %v", all.Names, err)
	}
}

func TestABinaryDocumentIsNotBlamedOnTheEncoding(t *testing.T) {
	for _, content := range []string{"\x9c\x01\x00\xfe", "t\x00e\x00a\x00", "\xff\xfe\x00\x00t\x00\x00\x00"} {
		dir := folderOf(t, "a.txt", "tea", "b.txt", content)
		for _, encoding := range []string{"", "windows-1252"} {
			_, err := format.Read(t.Context(), format.Options{Format: "text", Encoding: encoding}, dir)
			if err == nil || !strings.Contains(err.Error(), "b.txt, line 1: the file has zero bytes") {
				t.Errorf("%q under %q: got %v", content, encoding, err)
			}
		}
	}
}

func TestOnlyTheTextOfAPageIsCounted(t *testing.T) {
	const page = `<!DOCTYPE html><html><head><title>Tea &amp; cake</title><style>p { color: red }</style><script src="x"/>
<script>if (a<b) write("<p>code</p>")</script></head><body class="wide"><!-- note --><p>Caf&eacute;&nbsp;<b>b</b>oats<br>sail</p>
<table><tr><td>one<td><a href="x>y">two</a></table>`
	for _, c := range [][3]string{
		{"a.html", page, "boats café cake one sail tea two"},
		{"a.txt", page, "boats café cake one sail tea two"},
		{"a.html", "<p>cut <img alt=", "cut"},
		{"a.xml", `<?xml version="1.0"?><doc id="n"><title>big<b>ship</b></title><style>bold</style><![CDATA[x<y]]></doc>`, "big bold ship x y"},
		{"a.md", "Press <enter> if x<y", "enter press x y"},
		{"a.rtf", `{\rtf1\ansi boats}`, "a.rtf is RTF"},
		{"a.html", "<p>\n<p>caf\xe9", "a.html, line 2"},
	} {
		all, err := format.Read(t.Context(), format.Options{Format: "text"}, folderOf(t, c[0], c[1], "report.html", `<head><meta name="generator" content="Eckart">scree`))
		if err == nil && strings.Join(all.Names, " ") != c[2] || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %q and %v, want %s", c[0], all.Names, err, c[2])
		}
	}
}

func TestUnicodeFormsOfANameAreOne(t *testing.T) {
	dir := folderOf(t, "notes/e\u0301te\u0301.txt", "cafe\u0301", "notes/b.txt", "caf\u00e9", "sheet.csv", "file,season\n\u00e9t\u00e9.txt,summer\nb.txt,winter\n",
		"plays.csv", "user,item,n\nzoe\u0308,caf\u00e9,1\nal,cafe\u0301,2\nzo\u00eb,tea,3\n")
	notes := testkit.Must(format.Read(t.Context(), format.Options{Metadata: filepath.Join(dir, "sheet.csv")}, filepath.Join(dir, "notes")))
	if len(notes.Names) != 1 || !slices.Equal(notes.Labels[1], []string{"winter", "summer"}) {
		t.Errorf("got the words %+q and the labels %+q", notes.Names, notes.Labels)
	}
	plays := testkit.Must(format.Read(t.Context(), format.Options{Triplets: []string{"user", "item", "n"}}, filepath.Join(dir, "plays.csv")))
	if !slices.Equal(plays.Labels[0], []string{"zoe\u0308", "al"}) || !slices.Equal(plays.Names, []string{"caf\u00e9", "tea"}) {
		t.Errorf("got the rows %+q and the columns %+q", plays.Labels[0], plays.Names)
	}
}
