package format

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/documents"
	"github.com/eckart-go/eckart/internal/formats/imagefile"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Words returns the words of a text in order, as the documents of a folder are cut
// into them: see [matrix.UnicodeWords].
func Words(text string) (words []string) {
	documents.Words(text, func(word string) { words = append(words, word) })
	return words
}

// textFolder is found by findDocuments.
var textFolder = folderKind{kind: kind{name: "text", takes: []string{"AllWords"}}, reads: slices.Clone[[]string], open: documents.Open}

var (
	// markupName matches the extensions of prose, and plainName those that a table may have too.
	markupName = run.Pattern(`(?i)\.(md|markdown|rst|org|adoc|tex|eml)$`)
	plainName  = run.Pattern(`(?i)(\.(txt|text|\d+)|^[^.]*)$`)
	// preface matches the files that describe a collection, and are no part of it.
	preface = run.Pattern(`(?i)^(readme|licen[sc]e|copying)(\.\w+)?$`)
)

// shelf sorts the files in and below a folder that may be one of documents.
type shelf struct {
	disk
	dir      string
	opts     Options
	prose    []string // by their paths within the folder, like the rest
	pages    []string // of HTML
	blank    []string // named as prose, but empty
	tabular  []string // named as prose may be, but they seem to hold rows
	data     []string // of a format of data
	formats  []string // of those
	others   []string
	asides   int // of the others, those that often lie beside documents
	listings []listing
}

// findDocuments returns the one input that some names stand for if they are
// documents, or folders of them, and otherwise nil.
func (r *Reader) findDocuments(names []string, opts Options) (*file, error) {
	asked := strings.EqualFold(opts.Format, textFolder.name)
	if opts.Format != "" && !asked || opts.FS != nil { // that has only files and parts
		return nil, nil
	}
	f := &file{origin: origin{name: names[0], folder: &textFolder, opts: opts}}
	for at, name := range names {
		found, err := r.documentsOf(name, asked, opts)
		switch {
		case err != nil:
			return nil, typed(name, err)
		case found == nil && at == 0:
			return nil, nil
		case found == nil:
			return nil, typed(name, fmt.Errorf("%s is read as text documents, but %s is not; give them apart", names[0], name))
		case len(names) == 1 && found[0] != ".":
			f.home, f.members = name, found
		default:
			for _, member := range found {
				f.members = append(f.members, filepath.Join(name, member))
			}
		}
	}
	if len(names) > 1 {
		f.name = fmt.Sprintf("%s and %d more", f.name, len(names)-1)
	}
	return f, nil
}

// documentsOf returns the documents within a folder, "." for a file that is one, or nil.
func (r *Reader) documentsOf(name string, asked bool, opts Options) ([]string, error) {
	info, err := os.Stat(name)
	switch {
	case asked && err != nil && name != "-":
		return nil, cannotRead(name, err)
	case asked && (name == "-" || !info.IsDir() && !info.Mode().IsRegular()):
		return nil, fmt.Errorf("%s: documents are read from files and folders, not from a pipe; save it as a file", name)
	case err != nil:
		return nil, nil //nolint:nilerr // it is left to the other formats
	case !info.IsDir():
		if asked || opts.Expect.Tokenizer != "" && len(opts.Triplets) == 0 && info.Mode().IsRegular() && namedAsProse(name) {
			return []string{"."}, nil
		}
		return nil, nil
	}
	s := &shelf{disk: r.disk, dir: name, opts: opts}
	if err := s.visit(".", asked); err != nil {
		return nil, err
	}
	// Beside data or pictures, pages are more likely to be about those.
	if asked || s.data == nil && 10*len(s.tabular) <= len(s.pages) && s.asides <= len(s.pages)+len(s.prose) {
		s.prose = append(s.prose, s.pages...)
	} else {
		s.others = append(s.others, s.pages...)
	}
	if !asked {
		if is, err := s.holdsDocuments(); !is {
			return nil, err
		}
	}
	found := slices.Concat(s.prose, s.blank, s.tabular)
	if found == nil {
		return nil, fmt.Errorf("%s holds no text files", name)
	}
	if left := slices.Concat(s.data, s.others); left != nil {
		r.remarks.Add(matrix.Decision.Remark("files-left-out", "%s: left out, as they are not plain text or only describe the folder: %s", name, columns.List(left)))
	}
	r.listings = append(r.listings, s.listings...)
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(columns.CompareNaturally(a, b), cmp.Compare(a, b)) })
	return found, nil
}

func namedAsProse(path string) bool {
	return markupName().MatchString(path) || plainName().MatchString(filepath.Base(path)) || documents.MarkupOf(path, "") == documents.HTML
}

// ownReport is in the head of a page that this program wrote.
const ownReport = `<meta name="generator" content="Eckart">`

// belongsToPage reports whether a folder has the pictures and scripts of a page that a browser saved.
func belongsToPage(folder string, beside []string) bool {
	page, ok := strings.CutSuffix(folder, "_files")
	return ok && (slices.Contains(beside, page+".html") || slices.Contains(beside, page+".htm"))
}

// holdsDocuments decides for a folder that no option speaks of. A few notes beside
// data are no documents, but as many as there are files of data may be.
func (s *shelf) holdsDocuments() (bool, error) {
	top := s.listings[0].names
	if s.opts.Expect.Tokenizer != "" && s.data == nil && len(s.opts.Triplets) == 0 {
		return len(s.prose)+len(s.tabular) > 0, nil
	}
	if len(s.prose) < max(2, len(s.data)+len(s.tabular)) || slices.ContainsFunc(folderKinds, func(k folderKind) bool { return k.matches != nil && k.matches(top) }) {
		return false, nil
	}
	stop := &matrix.AmbiguityError{Readings: []matrix.Reading{{If: "the text files are documents, whose words are counted", Use: "Options.Format text"}}}
	stop.Saw = fmt.Sprintf("%s holds %s, such as %q, and also ", s.dir, run.Counted(len(s.prose), "text file"), s.prose[0])
	switch {
	case s.data != nil || 10*len(s.tabular) > len(s.prose): // among many documents, a few are lists
		stop.Saw += columns.List(slices.Concat(s.data, s.tabular)) + ", which may have rows"
		for _, name := range s.formats {
			stop.Readings = append(stop.Readings, matrix.Reading{If: "the " + name + " files are the data", Use: "Options.Format " + name})
		}
		if s.formats == nil {
			stop.Saw += "; if those are the data, name them"
		}
	case len(s.others)-s.asides > len(s.prose):
		stop.Saw += columns.List(s.others) + ", which would be left out; to include them, save them as .txt"
	default:
		return true, nil
	}
	return false, stop
}

// visit takes in a folder. Under anyName, every file that is text is a document, whatever its name.
func (s *shelf) visit(relative string, anyName bool) error {
	dir := filepath.Join(s.dir, relative)
	entries, err := s.readDir(dir)
	if err != nil {
		return cannotRead(dir, err)
	}
	l := list(dir, entries)
	l.matters = func(e fs.DirEntry) bool { return !Hidden(e.Name()) && (e.IsDir() || namedAsProse(e.Name())) }
	s.listings = append(s.listings, l)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(relative, entry.Name())
		switch {
		case Hidden(name) && (name[0] == '.' || filepath.Ext(name) == "" && !anyName || entry.IsDir() && !anyName):
		case entry.IsDir() && belongsToPage(name, l.names):
			s.others, s.asides = append(s.others, path), s.asides+1
		case entry.IsDir():
			err = s.visit(path, anyName)
		case byName(name) != nil && byName(name).name != "npz":
			s.addData(path, byName(name))
		case imagefile.Named(name) || preface().MatchString(path) && !anyName:
			s.others, s.asides = append(s.others, path), s.asides+1
		default:
			err = s.add(path, anyName)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *shelf) addData(relative string, k *kind) {
	if s.data = append(s.data, relative); k != nil && !slices.Contains(s.formats, k.name) {
		s.formats = append(s.formats, k.name)
	}
}

// add sorts a file by its name and its first bytes.
func (s *shelf) add(relative string, anyName bool) error {
	path := filepath.Join(s.dir, relative)
	info, err := os.Stat(path)
	if err != nil {
		return cannotRead(path, err)
	}
	var raw, first string
	if info.Mode().IsRegular() {
		if raw, first, err = firstText(path, s.opts.Encoding); err != nil {
			return err
		}
	}
	named := namedAsProse(path) && filepath.Ext(path) != ""
	switch binary := strings.ContainsRune(first, 0) || foreignAdvice(raw, path) != ""; {
	case firstMember(raw) == modelMember || strings.Contains(first, ownReport):
		s.others, s.asides = append(s.others, relative), s.asides+1
	case info.IsDir() || byName(path) != nil || binary && byContent(raw) != nil: // a link may lead to parts
		s.addData(relative, cmp.Or(byName(path), byContent(raw)))
	case !info.Mode().IsRegular() || !named && (binary || raw == "" || !anyName && !namedAsProse(path)):
		s.others = append(s.others, relative)
	case documents.MarkupOf(path, first) == documents.HTML:
		s.pages = append(s.pages, relative)
	case raw == "":
		s.blank = append(s.blank, relative)
	case !markupName().MatchString(path) && (taskOutput().MatchString(info.Name()) && !named || isTabular(first)):
		s.tabular = append(s.tabular, relative)
	default:
		s.prose = append(s.prose, relative)
	}
	return nil
}

// firstText returns the first bytes of a file, as they are and as text.
func firstText(path, encoding string) (raw, text string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", "", cannotRead(path, err)
	}
	defer file.Close()
	first, err := io.ReadAll(io.LimitReader(file, documents.HeadBytes))
	if err != nil {
		return "", "", cannotRead(path, err)
	}
	in, err := source.Bytes(path, first).Text(encoding)
	if err != nil {
		return "", "", err
	}
	var decoded bytes.Buffer
	_, _ = in.Reader.WriteTo(&decoded) // whoever reads the file reports its damage
	return string(first), decoded.String(), nil
}

// isTabular reports whether a text seems to hold rows: most of its lines have a number, and
// either a third of its cells are numbers or its first lines have equally many cells.
func isTabular(text string) bool {
	if !holdsRows(text) {
		return false
	}
	cells, numbers := 0, 0
	for cell := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;|:\t\r\n \"[]{}", r) }) {
		cells++
		if _, ok := number.Parse([]byte(cell)); ok {
			numbers++
		}
	}
	lines := strings.SplitN(strings.TrimSpace(text), "\n", 4)
	lines = lines[:min(len(lines), 3)]
	aligned := slices.ContainsFunc([]string{",", ";", "\t", "|"}, func(mark string) bool {
		n := strings.Count(lines[0], mark)
		// In prose a space follows the mark.
		return n > 0 && len(lines) > 1 && !strings.Contains(lines[0], mark+" ") && !slices.ContainsFunc(lines, func(line string) bool { return strings.Count(line, mark) != n })
	})
	return cells > 0 && 3*numbers >= cells || aligned || byContent(text) != nil
}
