package format

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/counts"
	"github.com/eckart-go/eckart/internal/formats/tenx"
	"github.com/eckart-go/eckart/matrix"
)

// sampleDepth is how far below a folder matrices are looked for. It reaches
// run/sample/outs/filtered_gene_bc_matrices/genome.
const sampleDepth = 5

// sampleSearch finds what Cell Ranger has written in and below a folder.
type sampleSearch struct {
	disk
	opts     Options
	files    []*file
	listings []listing
	raw      []string // matrices of every barcode, which have a filtered twin
	others   []string // files that may be data
	unread   error    // of a folder, which matters only if others hold samples
}

// findSamples returns the 10x matrices of a folder, or nil if it has none.
func (r *Reader) findSamples(dir string, entries []fs.DirEntry, opts Options) ([]*file, error) {
	s := &sampleSearch{disk: r.disk, opts: opts}
	if err := s.visit(dir, entries, opts.Genome, sampleDepth); err != nil || s.files == nil {
		return nil, err
	}
	if s.unread != nil {
		return nil, s.unread
	}
	r.listings = append(r.listings, s.listings...)
	if len(s.files) > 1 || s.files[0].home != dir {
		var names []string
		for _, f := range s.files {
			name, _ := filepath.Rel(dir, f.name)
			names = append(names, name)
		}
		r.remarks.Add(matrix.Note.Remark("samples-found", "%s: its 10x matrices are read: %s", dir, columns.List(names)))
	}
	if s.raw != nil {
		r.remarks.Add(matrix.Decision.Remark("files-left-out", "%s: the filtered cells are read, and not every barcode, which is in %s", dir, columns.List(s.raw)))
	}
	if s.others != nil {
		r.remarks.Add(matrix.Decision.Remark("files-left-out", "%s: left out, as their names are not those of Cell Ranger's matrices: %s; name a file to read it", dir, columns.List(s.others)))
	}
	return s.files, nil
}

// sampleAt returns the input of a matrix and its lists, which are in a folder.
func sampleAt(name, dir string, members []string, opts Options) *file {
	return &file{origin: origin{name: name, home: dir, folder: &tenxFolder, members: members, opts: opts}}
}

// visit takes in a folder. genome is "" once a folder above has chosen it.
func (s *sampleSearch) visit(dir string, entries []fs.DirEntry, genome string, depth int) error {
	l, opts := list(dir, entries), s.opts
	l.matters, opts.Genome = func(e fs.DirEntry) bool { return tenx.Member(e.Name()) }, genome
	names := slices.SortedStableFunc(slices.Values(l.names), columns.CompareNaturally)
	if own := tenx.Samples(names); own != nil {
		for _, members := range own {
			name := dir
			if len(own) > 1 {
				name = filepath.Join(dir, members[0])
			}
			s.files = append(s.files, sampleAt(name, dir, members, opts))
		}
		s.listings = append(s.listings, l)
		return nil
	}
	entries = slices.SortedStableFunc(slices.Values(entries), func(a, b fs.DirEntry) int { return columns.CompareNaturally(a.Name(), b.Name()) })
	folders, files, others := s.sort(dir, entries)
	if parent, _ := tenx.ParseStock(filepath.Base(dir)); parent.ByGenome && folders != nil || slices.Contains(folders, genome) {
		chosen, err := counts.ChooseGenome(dir, folders, genome)
		if err != nil {
			return err
		}
		folders, genome = []string{chosen}, ""
	}
	before, isFolder := len(s.files), map[string]bool{}
	for _, name := range folders {
		isFolder[name] = true
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if size, ok := files[name]; ok {
			s.files = append(s.files, &file{origin: origin{name: path, opts: opts, size: size}})
		} else if depth > 0 && isFolder[name] {
			below, err := s.readDir(path)
			if err != nil {
				s.unread = cannotRead(path, err)
			}
			if err := s.visit(path, below, genome, depth-1); err != nil {
				return err
			}
		}
	}
	if len(s.files) > before {
		s.others = append(s.others, others...)
	}
	return nil
}

// sort returns the folders that may hold matrices, the .h5 files that are, with
// their sizes, and the other data files. Of the forms in which Cell Ranger
// writes one sample it takes one: filtered before raw, and .h5 before a folder.
func (s *sampleSearch) sort(dir string, entries []fs.DirEntry) (folders []string, files map[string]int64, others []string) {
	type form struct {
		tenx.Stock
		name  string
		size  int64 // of an .h5 file
		stock bool
	}
	var forms []form
	for _, entry := range entries {
		name := entry.Name()
		stem, isH5 := strings.CutSuffix(name, ".h5")
		switch {
		case Hidden(name):
		case isH5 && strings.HasSuffix(stem, "molecule_info"):
		case isH5 || entry.IsDir() || entry.Type()&fs.ModeSymlink != 0:
			if info, err := os.Stat(filepath.Join(dir, name)); isH5 && s.opts.Format == "" || err == nil && info.IsDir() {
				own, stock := tenx.ParseStock(stem)
				if forms = append(forms, form{own, name, -1, stock}); err == nil && !info.IsDir() {
					forms[len(forms)-1].size = regularSize(info)
				}
				continue
			}
			fallthrough
		case byName(name) != nil:
			others = append(others, name)
		}
	}
	files = map[string]int64{}
	stock := slices.DeleteFunc(slices.Clone(forms), func(f form) bool { return !f.stock })
	for _, f := range forms {
		twin := func(better func(form) bool) bool {
			return f.stock && slices.ContainsFunc(stock, func(other form) bool { return other.Sample == f.Sample && better(other) })
		}
		switch {
		case f.Raw && twin(func(other form) bool { return !other.Raw }):
			s.raw = append(s.raw, f.name)
		case f.size < 0 && twin(func(other form) bool { return other.Raw == f.Raw && other.size >= 0 }):
		case f.size < 0:
			folders = append(folders, f.name)
		case f.stock:
			files[f.name] = f.size
		default:
			others = append(others, f.name)
		}
	}
	return folders, files, others
}

// besideMatrix returns the input of a matrix that has its barcodes or features beside it, or nil.
func (r *Reader) besideMatrix(path string, opts Options) *file {
	dir, base := filepath.Dir(path), filepath.Base(path)
	// Turned, a 10x matrix has its folder's rows, but options would count the other side.
	if !tenx.IsMatrix(base) || opts.Format != "" && !strings.EqualFold(opts.Format, tenxFolder.name) || opts.Transpose && opts.Selects() {
		return nil
	}
	entries, _ := r.disk.readDir(dir) // or there is nothing to be seen beside it
	members := tenx.Siblings(base, list(dir, entries).names)
	if len(members) == 1 || len(members) == 2 && opts.Transpose {
		return nil
	}
	opts.Transpose = false
	return sampleAt(path, dir, members, opts)
}

// nameSamples gives each of several inputs the name by which a file of counts labels its cells.
func nameSamples(files []*file) {
	paths := make([]string, len(files))
	for i, f := range files {
		if paths[i] = f.name; f.folder == &tenxFolder && len(f.members) > 0 {
			paths[i] = filepath.Join(f.home, f.members[0])
		}
	}
	names := sync.OnceValue(func() []string { return tenx.SampleNames(paths) })
	for i, f := range files {
		if k := byName(f.name); len(files) > 1 && (f.folder == &tenxFolder || k == nil || k.name == "hdf5") {
			f.sample = names()[i]
		}
	}
}
