package format

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

const (
	// few files keep their descriptors and their readers. More are a crowd.
	few = 16
	// bytesPerFile is about what is kept of each file in a crowd.
	bytesPerFile = 2500
)

// reopened reads a file without keeping a descriptor.
type reopened string

func (path reopened) ReadAt(p []byte, offset int64) (int, error) {
	opened, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer opened.Close()
	return opened.ReadAt(p, offset)
}

// relic is what a closed file of a crowd keeps of its reader.
type relic struct {
	source.Reader // nil
	file          *file
	schema        matrix.Schema
	remarks       []matrix.Remark
}

// forget replaces the readers of a closed file by a relic.
func (f *file) forget() {
	r := &relic{file: f, schema: f.Schema(), remarks: f.informed().Remarks()}
	// Files mostly have the names of the one before, and can share them.
	if slices.Equal(r.schema.Names, *f.crowd) {
		r.schema.Names = *f.crowd
	}
	if *f.crowd, f.reader = r.schema.Names, r; f.finished != nil {
		f.finished = r
	}
}

func (r *relic) Schema() matrix.Schema { return r.schema }

func (r *relic) Abilities() matrix.Abilities { return matrix.Abilities{} }

func (r *relic) Remarks() []matrix.Remark { return r.remarks }

// Locate reads the file again as far as the row, since only a reader knows its line.
func (r *relic) Locate(row, column int) string {
	again := &file{origin: r.file.origin}
	defer again.Close()
	err := again.start()
	for rows := 0; err == nil && rows <= row; {
		var b matrix.Block
		b, err = again.Next(again.outer)
		rows += b.Len()
	}
	if err != nil {
		return source.Place(again.name, row, column, r.schema.Names)
	}
	return again.Locate(row, column)
}

// remarksOf returns the remarks of files. What several have in common is said of
// the first only, and no kind of remark is made more than a few times.
func remarksOf(files []*file) []matrix.Remark {
	type group struct {
		matrix.Remark
		gist        string // its text without the file's name
		first, last *file
		others      int
		alike       bool
	}
	const mostOfAKind = 3
	var groups []*group
	byKind := map[matrix.Remark][]*group{}
	for _, f := range files {
		for _, remark := range f.Remarks() {
			kind, gist := matrix.Remark{Level: remark.Level, Code: remark.Code}, strings.ReplaceAll(remark.Text, f.name, "")
			known := byKind[kind]
			at := slices.IndexFunc(known, func(g *group) bool { return g.gist == gist })
			if n := len(known); at < 0 && n > 0 && known[n-1].first != f && (n >= mostOfAKind || remark.Level == matrix.Note) {
				at, known[n-1].alike = n-1, true
			}
			if at < 0 {
				g := &group{Remark: remark, gist: gist, first: f, last: f}
				groups, byKind[kind] = append(groups, g), append(known, g)
			} else if g := known[at]; g.last != f {
				g.last, g.others = f, g.others+1
			}
		}
	}
	all := make([]matrix.Remark, len(groups))
	for i, g := range groups {
		if all[i] = g.Remark; g.others > 0 {
			all[i].Text += fmt.Sprintf(" (%s for %s)", map[bool]string{false: "the same", true: "similarly"}[g.alike], run.Counted(g.others, "more file"))
		}
	}
	return all
}
