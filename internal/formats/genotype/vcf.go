package genotype

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// The fields of a record that come before the samples (VCF 4.3, section 1.6).
const (
	fieldChromosome = iota
	fieldPosition
	fieldID
	fieldRef
	fieldAlt
	_ // QUAL
	fieldFilter
	_ // INFO
	fieldFormat
	fixedFields
)

// BeginsVCF reports whether a file starts as a VCF does.
func BeginsVCF(head string) bool {
	head = strings.TrimPrefix(head, "\uFEFF")
	return strings.HasPrefix(head, "##fileformat=VCF") || strings.HasPrefix(head, "#CHROM\tPOS\tID\tREF")
}

// OpenVCF reads a whole VCF, and keeps its calls in a temporary file.
func OpenVCF(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	in, err := in.Text(opts.Encoding)
	if err != nil {
		return nil, err
	}
	h, err := readHeader(ctx, in)
	if err != nil {
		return nil, err
	}
	store := new(scratch.Store)
	run.Defer(ctx, store.Close)
	all, err := h.readRecords(ctx, in, store, opts.Threads)
	if err != nil {
		return nil, err
	}
	if len(all.all) == 0 {
		return nil, in.Errorf("it has no variant with two alleles and genotypes (the field GT)")
	}
	var log run.Log
	if h.fromPLINK {
		all.decodePLINK(in.Name, &log)
	}
	r, err := newReader(ctx, in.Name, store, &all.variants, []string{"sample"}, [][]string{h.samples}, opts)
	if err != nil {
		return nil, err
	}
	r.Add(matrix.Note.Remark("read-as", "%s: read as VCF genotypes of %s and %s, counting the ALT allele of each",
		in.Name, run.Counted(len(h.samples), "sample"), run.Counted(len(all.all), "variant")))
	r.Add(log.Remarks()...)
	r.Add(all.met.remarks(in.Name)...)
	return r, nil
}

// What a file may have that needs a decision.
const (
	multiallelic = iota
	uncalled
	filtered
	haploid
	halfCall
)

// oddities counts each of those.
type oddities [halfCall + 1]int

func (o oddities) remarks(name string) (made []matrix.Remark) {
	for kind, remark := range [len(o)]matrix.Remark{
		multiallelic: matrix.Decision.Remark("multiallelic-sites", "%s: left out %s with more than two alleles; bcftools norm can split them into sites of two", name, run.Counted(o[multiallelic], "site")),
		uncalled:     matrix.Decision.Remark("sites-without-calls", "%s: left out %s without genotypes (the field GT)", name, run.Counted(o[uncalled], "site")),
		filtered:     matrix.Decision.Remark("filtered-sites", "%s: kept %s whose FILTER is not PASS, as PLINK does; bcftools view can remove them", name, run.Counted(o[filtered], "site")),
		haploid:      matrix.Decision.Remark("haploid-calls", "%s: counted %s as homozygous", name, run.Counted(o[haploid], "haploid call")),
		halfCall:     matrix.Decision.Remark("half-calls", "%s: took %s with one allele missing, such as ./1, as missing", name, run.Counted(o[halfCall], "call")),
	} {
		if o[kind] > 0 {
			made = append(made, remark)
		}
	}
	return made
}

type header struct {
	samples   []string
	lines     int
	fromPLINK bool
}

func readHeader(ctx context.Context, in source.Input) (h header, err error) {
	for {
		h.lines++
		line, err := chunk.ReadLine(ctx, in)
		switch {
		case errors.Is(err, io.EOF) || err == nil && len(line) > 0 && line[0] != '#':
			return h, in.Errorf("it lacks the line #CHROM, which names the samples of a VCF")
		case err != nil:
			return h, in.LineError(h.lines, err)
		case !bytes.HasPrefix(line, []byte("#CHROM")):
			h.fromPLINK = h.fromPLINK || bytes.HasPrefix(line, []byte("##source=PLINK"))
			continue
		}
		line = bytes.TrimRight(line, "\t ")
		fields := 1 + bytes.Count(line, []byte{'\t'})
		switch err := source.CheckText(line); {
		case err != nil:
			return h, in.LineError(h.lines, err)
		case fields == 1:
			return h, in.LineError(h.lines, errors.New("the fields of a VCF must have tabs between them"))
		case fields <= fixedFields:
			return h, in.Errorf("it is a VCF of sites alone, with no samples; use the file that has their genotypes")
		}
		if err := run.Take(ctx, "reading "+in.Name, float64(len(line)+bytesPerLabel*fields)); err != nil {
			return h, err
		}
		h.samples = strings.Split(string(line), "\t")[fixedFields:]
		return h, nil
	}
}

// records is what some lines hold.
type records struct {
	variants
	calls []byte
	met   oddities
	lines int // before the error, if there is one
	err   error
}

// readRecords writes the calls to a store, and returns the rest.
func (h header) readRecords(ctx context.Context, in source.Input, store *scratch.Store, threads int) (*records, error) {
	shortest := float64(2 * (fixedFields + len(h.samples)))
	load := chunk.Load{Threads: threads, Longest: 4 * len(h.samples), PerByte: 0.25 + bytesPerVariant/shortest}
	chunks := chunk.Start(ctx, in.Reader, load, chunk.AtLines, h.parse)
	defer chunks.Close()
	for all := (&records{lines: h.lines}); ; {
		some, err := chunks.Next(ctx)
		if errors.Is(err, io.EOF) {
			return all, store.Finish()
		} else if err != nil {
			return nil, in.LineError(all.lines+1, err)
		}
		if all.lines += some.lines; some.err != nil {
			return nil, in.LineError(all.lines+1, some.err)
		}
		if err := all.take(ctx, in.Name, &some.variants); err != nil {
			return nil, err
		}
		if _, err := store.Write(some.calls); err != nil {
			return nil, err
		}
		for kind, count := range some.met {
			all.met[kind] += count
		}
	}
}

func (h header) parse(text []byte, r *records) {
	*r = records{variants: variants{r.all[:0], r.ids[:0]}, calls: r.calls[:0]}
	for ; len(text) > 0; r.lines++ {
		var line []byte
		if line, text = chunk.Line(text); len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if r.err = h.parseRecord(bytes.TrimRight(line, "\t "), r); r.err != nil {
			return
		}
	}
}

func (h header) parseRecord(line []byte, r *records) error {
	if line[0] == '#' {
		return errors.New("a header comes among the records; join files of the same samples with bcftools concat")
	}
	if fields := 1 + bytes.Count(line, []byte{'\t'}); fields != fixedFields+len(h.samples) {
		return fmt.Errorf("it has %s, but the header has %d; the file may be cut short", run.Counted(fields, "field"), fixedFields+len(h.samples))
	}
	var f [fixedFields][]byte
	for i := range f {
		f[i], line, _ = bytes.Cut(line, []byte{'\t'})
	}
	alt, alleles := realAlt(f[fieldAlt])
	switch key, _, _ := bytes.Cut(f[fieldFormat], []byte{':'}); {
	case bytes.IndexByte(alt, ',') >= 0:
		r.met[multiallelic]++
		return nil
	case string(key) != "GT": // which must be the first, if it is there
		r.met[uncalled]++
		return nil
	case string(f[fieldFilter]) != "PASS" && string(f[fieldFilter]) != unknown:
		r.met[filtered]++
	}
	if err := r.add(f[fieldChromosome], f[fieldPosition], f[fieldID], f[fieldRef], alt); err != nil {
		return err
	}
	start := len(r.calls)
	r.calls = append(r.calls, make([]byte, (len(h.samples)+3)/4)...)
	if sample, err := r.parseCalls(r.calls[start:], line, len(h.samples), alleles); err != nil {
		return fmt.Errorf("sample %q: %w", h.samples[sample], err)
	}
	return nil
}

// alleleCount is how many alleles a record lists, and how many of those are real.
type alleleCount struct{ listed, real int }

// realAlt returns ALT without the symbol with which a gVCF stands for any other allele.
func realAlt(field []byte) (alt []byte, count alleleCount) {
	alt = bytes.TrimSuffix(bytes.TrimSuffix(field, []byte("<NON_REF>")), []byte("<*>"))
	if len(alt) < len(field) {
		alt, count.listed = bytes.TrimSuffix(alt, []byte{','}), 1
	}
	if count.real = 2; len(alt) == 0 || string(alt) == unknown {
		count.real = 1
	}
	count.listed += count.real
	return alt, count
}

var codeOfCopies = [4]byte{matrix.CallNone, matrix.CallOne, matrix.CallTwo}

// parseCalls reads the fields of n samples into zeros. On an error it says at which sample.
func (r *records) parseCalls(dst, text []byte, n int, alleles alleleCount) (sample int, err error) {
	// The usual call is two digits around / or |. With one real allele, both must be 0.
	free := uint32(alleles.real-1) * 0x010001
	at := 0
	for i := range n {
		var word uint32
		if field := text[at:]; len(field) >= 4 {
			word = uint32(field[0]) | uint32(field[1])<<8 | uint32(field[2])<<16 | uint32(field[3])<<24
		}
		code := codeOfCopies[(word&1+word>>16&1)&3]
		if shape := word &^ free; shape == '0'|'|'<<8|'0'<<16|'\t'<<24 || shape == '0'|'/'<<8|'0'<<16|'\t'<<24 {
			at += 4
		} else {
			field := text[at:]
			if end := bytes.IndexByte(field, '\t'); end >= 0 {
				field = field[:end]
			}
			if at += len(field) + 1; shape != '0'|'|'<<8|'0'<<16|':'<<24 && shape != '0'|'/'<<8|'0'<<16|':'<<24 {
				if code, err = r.parseCall(field, alleles); err != nil {
					return i, err
				}
			}
		}
		dst[i/4] |= code << (uint(i) % 4 * 2)
	}
	return 0, nil
}

// parseCall reads any sample's field.
func (r *records) parseCall(field []byte, alleles alleleCount) (code byte, err error) {
	call, _, _ := bytes.Cut(field, []byte{':'})
	rest := call
	if len(rest) > 0 && (rest[0] == '/' || rest[0] == '|') { // VCF 4.4 may give the phase of the first allele
		rest = rest[1:]
	}
	var ploidy, lacking, copies int
	for at := 0; at < len(rest); at += 2 {
		switch c := rest[at]; {
		case at+1 < len(rest) && (rest[at+1] != '/' && rest[at+1] != '|' || at+2 == len(rest)), c != '.' && (c < '0' || int(c-'0') >= alleles.listed):
			return 0, fmt.Errorf("%.40q is not a genotype of the record's %s", call, run.Counted(alleles.listed, "allele"))
		case c == '.' || int(c-'0') >= alleles.real:
			lacking++
		default:
			copies += int(c - '0')
		}
		ploidy++
	}
	switch {
	case lacking == ploidy:
		return matrix.CallMissing, nil
	case ploidy > 2:
		return 0, fmt.Errorf("%.40q has more than two alleles, and only haploid and diploid calls can be read; write the dosages as a table", call)
	case lacking > 0:
		r.met[halfCall]++
		return matrix.CallMissing, nil
	case ploidy == 1:
		r.met[haploid]++
		copies *= 2
	}
	return codeOfCopies[copies], nil
}
