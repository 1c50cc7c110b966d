package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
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
	lines      bool           // it has a row on each line, so that it can be read and written live
	slices     bool           // its reader heeds Input.Slice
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

// byContent returns the kind that a file's first bytes leave no doubt of, or nil.
func byContent(head string) *kind {
	return findKind(func(k kind) bool { return k.magic != nil && k.magic(head) })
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
		return nil, matrix.OptionErrorf("Format", "%q is not a format of a file; choose from %s", format, strings.Join(Formats(), ", "))
	}
	named := byName(path)
	if named != nil && named.binary && named.magic == nil && isText(first) && strings.ContainsAny(first, ",;\t \n") {
		named = nil // text goes by such names as .raw too
	}
	if named != nil && named.binary && (named.magic == nil || named.magic(first)) {
		return named, nil
	}
	if k := byContent(first); k != nil && !strings.HasSuffix(path, ".pvar") { // which may begin as a VCF does
		return k, nil
	}
	if named != nil && named.seeks && strings.HasPrefix(first, zipMagic) {
		return named, nil
	}
	if advice := foreignAdvice(first, path); advice != "" {
		return nil, in.Errorf("it is %s", advice)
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
