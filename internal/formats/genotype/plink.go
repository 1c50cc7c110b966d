package genotype

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// BedMagic begins a .bed file that holds one variant after another.
const BedMagic = "\x6c\x1b\x01"

// MakeBed is the cure for the files of genotypes that cannot be read.
const MakeBed = "have plink2 write it as .bed, .bim and .fam, with its command make-bed"

// The extensions of a file set. Each file may be compressed.
var (
	extensions = [...]string{".bed", ".bim", ".fam"}
	packings   = []string{"", ".gz", ".zst"}
)

// split returns the stem of a name and which of the extensions it has, or -1.
func split(name string) (stem string, part int) {
	for _, packing := range packings {
		name = strings.TrimSuffix(name, packing)
	}
	extension := filepath.Ext(name)
	return strings.TrimSuffix(name, extension), slices.Index(extensions[:], strings.ToLower(extension))
}

// Siblings returns the names of the three files if a path is one of a whole set, or nil.
func Siblings(path string) (members []string) {
	stem, named := split(path)
	if named < 0 {
		return nil
	}
	for part, extension := range extensions {
		candidates := []string{path}
		if part != named {
			candidates = []string{stem + extension, stem + strings.ToUpper(extension), stem + extension + ".gz", stem + extension + ".zst"}
		}
		at := slices.IndexFunc(candidates, func(path string) bool { _, err := os.Stat(path); return err == nil })
		if at < 0 {
			return nil
		}
		members = append(members, filepath.Base(candidates[at]))
	}
	return members
}

// Members returns the names in a folder that belong to file sets.
func Members(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { _, part := split(name); return part < 0 || name[0] == '.' })
}

func byPart(names []string) (parts [len(extensions)][]string) {
	for _, name := range Members(names) {
		_, part := split(name)
		parts[part] = append(parts[part], name)
	}
	return parts
}

// Matches reports whether a folder has all three kinds of file.
func Matches(names []string) bool {
	parts := byPart(names)
	return parts[0] != nil && parts[1] != nil && parts[2] != nil
}

// OpenPLINK reads the one file set of a folder.
func OpenPLINK(ctx context.Context, folder source.Folder, opts options.Read) (_ source.Reader, err error) {
	var inputs [len(extensions)]source.Input
	stem, _ := split(append(Members(folder.Names), "")[0])
	for part, names := range byPart(folder.Names) {
		if len(names) == 0 {
			return nil, fmt.Errorf("%s: a PLINK file set needs a %s file", folder.Path, extensions[part])
		}
		if own, _ := split(names[0]); len(names) > 1 || own != stem {
			return nil, fmt.Errorf("%s: it holds %s, which are not one PLINK file set; name the .bed file to read", folder.Path, columns.List(Members(folder.Names)))
		}
		if inputs[part], err = folder.Open(filepath.Join(folder.Path, names[0])); err != nil {
			return nil, err
		}
	}
	return readSet(ctx, inputs[0], inputs[1], inputs[2], opts)
}

func readSet(ctx context.Context, bed, bim, fam source.Input, opts options.Read) (source.Reader, error) {
	switch head, _ := bed.Reader.Peek(len(BedMagic)); {
	case string(head) == "\x6c\x1b\x00":
		return nil, bed.Errorf("it holds one sample after another, as only old versions of PLINK wrote; %s", MakeBed)
	case string(head) != BedMagic:
		return nil, bed.Errorf("it does not begin as a PLINK .bed file does; if it is a .pgen, %s", MakeBed)
	}
	labels, err := readSamples(ctx, fam, opts)
	if err != nil {
		return nil, err
	}
	v, err := readVariants(ctx, bim, opts)
	if err != nil {
		return nil, err
	}
	n, m := len(labels[0]), len(v.all)
	size := int64(m) * int64((n+3)/4)
	if bed.At == nil {
		if bed, err = bed.Stage(ctx, math.MaxInt64); err != nil {
			return nil, err
		}
	}
	calls := io.NewSectionReader(bed.At, int64(len(BedMagic)), size)
	if want := size + int64(len(BedMagic)); bed.Size != want {
		return nil, bed.Errorf("it has %s, but the %s of %s and the %s of %s take %s; it is cut short, or the three files do not belong together",
			run.Counted(int(bed.Size), "byte"), run.Counted(n, "sample"), fam.Name, run.Counted(m, "variant"), bim.Name, run.Grouped(int(want)))
	}
	if hasMoreSamples(calls, n, m) {
		return nil, bed.Errorf("it has calls for more than the %s of %s; if lines were removed from that, restore them, and have PLINK remove the samples", run.Counted(n, "sample"), fam.Name)
	}
	var log run.Log
	v.decodePLINK(bim.Name, &log)
	r, err := newReader(ctx, bed.Name, calls, v, []string{"IID", "FID", "SEX", "PHENOTYPE"}, labels, opts)
	if err != nil {
		return nil, err
	}
	r.Add(matrix.Note.Remark("read-as", "%s: read as PLINK genotypes of %s and %s, counting the first allele of each", bed.Name, run.Counted(n, "sample"), run.Counted(m, "variant")))
	r.Add(log.Remarks()...)
	return r, nil
}

// hasMoreSamples reports whether the bits that pad the first variants vary, as calls
// do. The size of a file does not show that up to three samples are unlisted.
func hasMoreSamples(calls io.ReaderAt, n, m int) bool {
	const examined = 256
	var first, last [1]byte
	for j := 0; j < min(m, examined) && n%4 != 0; j++ {
		if _, err := calls.ReadAt(last[:], int64(j)*int64((n+3)/4)+int64(n/4)); err != nil {
			return false // the fault shows when the calls are read
		}
		if j == 0 {
			first = last
		}
		if (first[0]^last[0])>>(n%4*2) != 0 {
			return true
		}
	}
	return false
}

// eachLine calls use with the six fields of each line that is not blank, and flush
// after every chunk of them.
func eachLine(ctx context.Context, in source.Input, opts options.Read, what string, use func(fields *[6][]byte) error, flush func() error) error {
	in, err := in.Text(opts.Encoding)
	if err != nil {
		return err
	}
	chunks := chunk.Start(ctx, in.Reader, chunk.Load{Threads: 1}, chunk.AtLines, func(text []byte, result *[]byte) { *result = text })
	defer chunks.Close()
	var fields [6][]byte
	for number, found := 1, false; ; {
		text, err := chunks.Next(ctx)
		switch {
		case errors.Is(err, io.EOF) && found:
			return nil
		case errors.Is(err, io.EOF):
			return in.Errorf("it has no lines of %s", what)
		case err != nil:
			return in.LineError(number, err)
		}
		for rest := *text; len(rest) > 0; number++ {
			var line []byte
			line, rest = chunk.Line(rest)
			count := splitFields(line, &fields)
			if count == 0 {
				continue
			}
			if found = true; count != len(fields) {
				return in.LineError(number, fmt.Errorf("it has %s, and not the 6 of %s", run.Counted(count, "field"), what))
			}
			if err := use(&fields); err != nil {
				return in.LineError(number, err)
			}
		}
		if err := flush(); err != nil {
			return err
		}
	}
}

// splitFields keeps the first fields of a line, and returns how many it has.
func splitFields(line []byte, fields *[6][]byte) (count int) {
	for field := range bytes.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == '\t' }) {
		if count < len(fields) {
			fields[count] = field
		}
		count++
	}
	return count
}

// bytesPerLabel is what a label takes beside its text, in a list that is growing.
const bytesPerLabel = 40

func readSamples(ctx context.Context, in source.Input, opts options.Read) ([][]string, error) {
	labels, size := make([][]string, 4), 0
	return labels, eachLine(ctx, in, opts, "family, sample, father, mother, sex and phenotype", func(fields *[6][]byte) error {
		for c, at := range []int{1, 0, 4, 5} {
			if err := source.CheckText(fields[at]); err != nil {
				return err
			}
			labels[c], size = append(labels[c], string(fields[at])), size+bytesPerLabel+len(fields[at])
		}
		return nil
	}, func() error {
		defer func() { size = 0 }()
		return run.Take(ctx, "reading "+in.Name, float64(size))
	})
}

func readVariants(ctx context.Context, in source.Input, opts options.Read) (*variants, error) {
	all, some := new(variants), new(variants)
	return all, eachLine(ctx, in, opts, "chromosome, ID, distance, position and two alleles",
		func(f *[6][]byte) error { return some.add(f[0], f[3], f[1], f[5], f[4]) },
		func() error { return all.take(ctx, in.Name, some) })
}
