package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/imagefile"
	"github.com/eckart-go/eckart/internal/formats/number"
	"github.com/eckart-go/eckart/internal/formats/reshape"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// parts sorts the files in and below a folder, as Spark, Dask and pyarrow write
// them: names that begin with "." or "_" are not data.
type parts struct {
	disk
	dir      string
	opts     Options
	byKind   map[string][]part
	doubtful []part          // they may hold rows, but their names do not say how
	others   []string        // they hold none
	models   []part          // saved models and summaries
	empty    []string        // they have no bytes
	unchosen []string        // the files of each format that Options.Format passes over, as a list
	seen     map[string]bool // by real path
	links    []string        // yet to be followed
	refusal  error           // of the first that is of a format that cannot be read
	listings []listing
	pictures bool // in folders of their own
}

// part is a file that was found. It is much smaller than one that is to be read.
type part struct {
	name, relative string
	size           int64
}

func (p *parts) file(f part) *file {
	return &file{origin: origin{name: f.name, opts: p.opts, size: f.size, partition: partitionOf(f.relative)}}
}

// findParts returns the data files of a folder.
func (r *Reader) findParts(dir string, opts Options) ([]*file, error) {
	p := &parts{disk: r.disk, dir: dir, opts: opts, byKind: map[string][]part{}, seen: map[string]bool{}, links: []string{"."}}
	// Links come last, so that what is there twice goes by its own name.
	for ; len(p.links) > 0; p.links = p.links[1:] {
		path := p.join(dir, p.links[0])
		target, err := p.resolve(path)
		if err != nil {
			return nil, cannotRead(path, err)
		}
		if err := p.visit(p.links[0], target); err != nil {
			return nil, err
		}
	}
	chosen, format, err := p.choose()
	idle, missing := p.sortEmpty(chosen)
	chosen, rowless := p.sortRowless(chosen, format)
	idle = append(idle, rowless...)
	if err = cmp.Or(missing, err, p.checkPacked(chosen)); err == nil && len(chosen) > few {
		all := len(r.files) + len(chosen)
		err = run.Check(r.ctx, "listing "+run.Counted(all, "file"), float64(all)*bytesPerFile)
	}
	if err != nil {
		return nil, err
	}
	files := make([]*file, len(chosen))
	for i, f := range chosen {
		files[i] = p.file(f)
	}
	for _, l := range p.listings {
		l.matters = func(e fs.DirEntry) bool {
			extension, _ := extensions(e.Name())
			return !Hidden(e.Name()) && (e.IsDir() || extension == "" || byName(e.Name()) == byFormat(format))
		}
		r.listings = append(r.listings, l)
	}
	slices.SortFunc(files, func(a, b *file) int {
		return cmp.Or(columns.CompareNaturally(a.name, b.name), cmp.Compare(a.name, b.name))
	})
	r.remarks.Add(matrix.Note.Remark("folder-parts", "%s: its %s files are read as one data set, in the order of their names (%d in all)", dir, format, len(files)))
	if idle != nil {
		r.remarks.Add(matrix.Warning.Remark("empty-parts", "%s: left out, as they are empty, which a part is if its task had no rows or its copy failed: %s", dir, columns.List(idle)))
	}
	if p.unchosen != nil {
		r.remarks.Add(matrix.Decision.Remark("files-left-out", "%s: left out, as Options.Format chose the %s files: %s", dir, format, strings.Join(p.unchosen, "; ")))
	}
	if p.others = append(p.others, relativeNames(p.models)...); p.others != nil {
		r.remarks.Add(matrix.Decision.Remark("files-left-out", "%s: left out, as they are no parts of the data or are links to what is read already: %s", dir, columns.List(p.others)))
	}
	return files, nil
}

// visit takes in a file or a folder, whose path without links is target.
func (p *parts) visit(relative, target string) error {
	path := p.join(p.dir, relative)
	if p.seen[target] {
		p.others = append(p.others, relative)
		return nil
	}
	p.seen[target] = true
	info, err := p.stat(path)
	if err != nil {
		return cannotRead(path, err)
	}
	if !info.IsDir() {
		switch {
		case begins("readme", "license", "licence")(strings.ToLower(filepath.Base(path))):
		case !info.Mode().IsRegular():
			p.others = append(p.others, relative)
		case info.Size() == 0:
			p.empty = append(p.empty, relative)
		default:
			return p.add(part{path, relative, info.Size()})
		}
		return nil
	}
	entries, err := p.readDir(path)
	if err != nil {
		return cannotRead(path, err)
	}
	if p.fs == nil {
		p.listings = append(p.listings, list(path, entries))
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == "_delta_log" || name == ".hoodie" || strings.HasSuffix(name, ".metadata.json"):
			return fmt.Errorf("%s is a Delta, Hudi or Iceberg table, whose folder keeps deleted rows too; export it to plain Parquet", p.dir)
		case Hidden(name):
		case entry.Type()&fs.ModeSymlink != 0:
			p.links = append(p.links, filepath.Join(relative, name))
		default:
			if err := p.visit(filepath.Join(relative, name), filepath.Join(target, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Hidden reports whether a folder of parts passes over a name, such as _SUCCESS, as Spark does.
func Hidden(name string) bool {
	return strings.IndexAny(name, "._") == 0 && !strings.Contains(name, "=")
}

// add sorts a file by its name or, if that does not tell, by its first bytes.
func (p *parts) add(f part) error {
	k, relative := byName(f.name), f.relative
	if k == nil && imagefile.Named(f.name) {
		p.pictures, p.others = p.pictures || filepath.Dir(relative) != ".", append(p.others, relative)
		return nil
	}
	extension, _ := extensions(f.name)
	if slices.Contains([]string{".html", ".htm", ".svg"}, extension) { // a report or a figure
		p.others = append(p.others, relative)
		return nil
	}
	if k == nil || k.name == "npz" {
		first, _, err := p.file(f).peek()
		if err != nil {
			return err
		}
		switch refusal := foreignAdvice(first, f.name); {
		case firstMember(first) == modelMember && p.opts.Array == "":
			p.models = append(p.models, f)
			return nil
		case k != nil:
		case refusal != "" && refusal != document:
			p.refusal = cmp.Or(p.refusal, fmt.Errorf("%s: it is %s", f.name, refusal))
		case wrapsData(f.name):
		case isText(first) && !holdsRows(first) || refusal == document:
			p.others = append(p.others, relative)
			return nil
		case extension == "" && isText(first):
			k = cmp.Or(byContent(first), &kinds[0])
		default:
			k = byContent(first)
		}
	}
	if k == nil {
		p.doubtful = append(p.doubtful, f)
	} else {
		p.byKind[k.name] = append(p.byKind[k.name], f)
	}
	return nil
}

// peek returns the first bytes of a file that is not open, unpacked, and whether they are all of a sound file.
func (f *file) peek() (first string, whole bool, err error) {
	f.account = run.Begin(context.Background(), 0)
	defer f.Close()
	ctx, cancel := context.WithCancel(f.account)
	defer cancel()
	in, err := f.input(ctx, f.name)
	if err != nil {
		return "", false, err
	}
	content, end := in.Reader.Peek(bufferBytes) // whoever reads the file reports its damage
	return string(content), errors.Is(end, io.EOF), nil
}

// holdsRows reports whether most lines of a text have a number, as prose does not.
func holdsRows(text string) bool {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) == 1 && len(text) == bufferBytes {
		return true // a long header
	}
	numeric := 0
	for _, line := range lines {
		for cell := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(",;|:\t \"[]{}", r) }) {
			if _, ok := number.Parse([]byte(cell)); ok {
				numeric++
				break
			}
		}
	}
	return 2*numeric >= len(lines)
}

// choose returns the files to read, and the name of their format.
func (p *parts) choose() ([]part, string, error) {
	found := slices.Sorted(maps.Keys(p.byKind))
	var chosen string
	if k := byFormat(p.opts.Format); k != nil {
		chosen = k.name
	}
	doubtful := relativeNames(p.doubtful)
	switch {
	case found == nil && doubtful == nil && p.models != nil:
		return p.models, "npz", nil // whose reader says what they are
	case found == nil && p.pictures:
		return nil, "", fmt.Errorf("%s has its images in folders of their own; name those, as in %s", p.dir, p.join(p.dir, "*"))
	case found == nil && doubtful == nil:
		return nil, "", fmt.Errorf("%s is a folder without data files; name a file, a 10x folder or a folder of parts", p.dir)
	case found == nil && chosen == "":
		return nil, "", cmp.Or(p.refusal, fmt.Errorf("%s holds %s, but no name says that its file is a part of one data set; name the files", p.dir, columns.List(doubtful)))
	case found == nil:
		return p.doubtful, chosen, nil
	case len(found) == 1 && (doubtful == nil || chosen != ""):
		chosen = found[0]
	case p.byKind[chosen] == nil:
		stop := &matrix.AmbiguityError{Saw: fmt.Sprintf("%s holds files of several formats (%s)", p.dir, strings.Join(found, ", "))}
		if len(found) == 1 {
			stop.Saw = fmt.Sprintf("%s holds %s files, and also %s, which may have rows", p.dir, found[0], columns.List(doubtful))
		}
		stop.Saw += "; name the files that are the data, which is " + p.join(p.dir, "*") + " if all are"
		for _, name := range found {
			stop.Readings = append(stop.Readings, matrix.Reading{If: "the " + name + " files are all of it", Use: "Options.Format " + name})
		}
		return nil, "", stop
	}
	for _, name := range found {
		if name != chosen {
			p.unchosen = append(p.unchosen, columns.List(relativeNames(p.byKind[name])))
		}
	}
	if doubtful != nil {
		p.unchosen = append(p.unchosen, columns.List(doubtful))
	}
	return p.byKind[chosen], chosen, nil
}

// checkPacked stops at files whose names differ only by a compression, as gunzip -k
// leaves them. Nobody named both, and their rows would most likely count twice.
func (p *parts) checkPacked(chosen []part) error {
	met := map[string]string{}
	for _, f := range chosen {
		plain := unpackedName(f.relative)
		if other, again := met[plain]; again {
			return fmt.Errorf("%s holds both %q and %q, whose rows would count twice if they are the same; move one away, or rename it if both are data",
				p.dir, min(other, f.relative), max(other, f.relative))
		}
		met[plain] = f.relative
	}
	return nil
}

// relative returns the names of files within the folder.
func relativeNames(files []part) (names []string) {
	for _, f := range files {
		names = append(names, f.relative)
	}
	return names
}

// taskOutput matches the names that Spark, Hadoop and Hive give to what one task wrote.
var taskOutput = run.Pattern(`^(part-|\d{6}_\d+$)`)

// sortEmpty refuses an empty file that is named like data, since its rows are
// missing. It returns the text parts that a task with no rows may have left.
func (p *parts) sortEmpty(chosen []part) (idle []string, err error) {
	read := map[string]bool{}
	for _, f := range chosen {
		extension, _ := extensions(f.name)
		read[extension] = true
	}
	for _, name := range p.empty {
		extension, packed := extensions(name)
		k := byName(name)
		switch likeData := k != nil || packed != nil || wrapsData(name); {
		case taskOutput().MatchString(filepath.Base(name)) && packed == nil && (k == nil || !k.binary):
			idle = append(idle, name)
		case read[extension] || likeData && (p.opts.Format == "" || k == byFormat(p.opts.Format)):
			path := p.join(p.dir, name)
			return nil, typed(path, fmt.Errorf("%s: it is empty, as after a copy that failed; fetch it again, or remove it", path))
		default:
			p.others = append(p.others, name)
		}
	}
	return idle, nil
}

// sortRowless sets aside the text parts of tasks that had no rows, but wrote some
// bytes: those of a compression, or the header. Such parts are the smallest, so
// the search ends at the first that has rows.
func (p *parts) sortRowless(chosen []part, format string) (rest []part, idle []string) {
	if k := byFormat(format); len(chosen) < 2 || k == nil || k.binary {
		return chosen, nil
	}
	slices.SortStableFunc(chosen, func(a, b part) int { return cmp.Compare(a.size, b.size) })
	hasHeader := p.opts.Header != options.HeaderNo && (format == "csv" || format == "tsv")
	for len(chosen) > 1 && chosen[0].size < bufferBytes && taskOutput().MatchString(filepath.Base(chosen[0].name)) {
		text, whole, _ := p.file(chosen[0]).peek()
		if !whole || text != "" && (!hasHeader || !p.isHeaderOf(text, chosen[len(chosen)-1])) {
			break
		}
		idle, chosen = append(idle, chosen[0].relative), chosen[1:]
	}
	return chosen, idle
}

// isHeaderOf reports whether a text is one line without numbers, with which another part begins.
func (p *parts) isHeaderOf(text string, other part) bool {
	if strings.IndexByte(text, '\n') != len(text)-1 || holdsRows(text) {
		return false
	}
	first, _, _ := p.file(other).peek()
	return strings.HasPrefix(first, text)
}

// wrapsData reports whether a name is that of a data file with one more extension, as b.csv.zip and b.csv.bak are.
func wrapsData(name string) bool {
	extension, _ := extensions(name)
	return byName(strings.TrimSuffix(strings.ToLower(name), extension)) != nil
}

// partitionOf returns what the key=value folders on a path say of its rows.
func partitionOf(relative string) (labels []reshape.Constant) {
	unescape := func(text string) string {
		plain, _ := url.PathUnescape(text)
		return cmp.Or(plain, text)
	}
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(relative)), "/") {
		if key, value, ok := strings.Cut(folder, "="); ok && key != "" {
			if value == "__HIVE_DEFAULT_PARTITION__" {
				value = ""
			}
			labels = append(labels, reshape.Constant{Name: unescape(key), Value: unescape(value)})
		}
	}
	return labels
}
