package hdf5

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// ErrNotFound is the error for a path that leads to nothing.
var ErrNotFound = errors.New("the file has no such group or data set")

// Object is a group, a data set or a named type.
type Object struct {
	Path string
	Data *Array // nil unless it is a data set

	f          *file
	address    int
	header     header
	links      func() ([]link, error)      // sorted by name
	attributes func() ([]attribute, error) // likewise
}

func (f *file) object(path string, address int) (*Object, error) {
	h, err := f.header(address)
	if err != nil {
		return nil, within(path, err)
	}
	o := &Object{Path: path, f: f, address: address, header: h}
	o.links, o.attributes = sync.OnceValues(o.readLinks), sync.OnceValues(o.readAttributes)
	switch {
	case h.has(layoutMessage):
		o.Data, err = f.dataSet(path, h)
	case h.has(spaceMessage) || !o.IsGroup() && !h.has(typeMessage):
		err = malformed("its header")
	}
	if err != nil {
		return nil, within(path, err)
	}
	return o, nil
}

// IsGroup reports whether the object can have members.
func (o *Object) IsGroup() bool {
	return o.header.has(symbolTableMessage) || o.header.has(linkInfoMessage)
}

// Names returns the names of a group's members, sorted.
func (o *Object) Names() ([]string, error) {
	links, err := o.links()
	names := make([]string, len(links))
	for i, l := range links {
		names[i] = l.name
	}
	return names, within(o.Path, err)
}

// Get returns the object at a path, which starts at the root if it begins with a
// slash. It follows soft links.
func (o *Object) Get(path string) (*Object, error) {
	hops := 16 // as in the HDF5 library
	return o.follow(path, &hops)
}

// Has reports whether a path leads to something, even if that cannot be read.
func (o *Object) Has(path string) bool {
	_, err := o.Get(path)
	return !errors.Is(err, ErrNotFound)
}

func (o *Object) follow(path string, hops *int) (*Object, error) {
	if strings.HasPrefix(path, "/") {
		o = o.f.root
	}
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." {
			continue
		}
		links, err := o.links()
		if err != nil {
			return nil, within(o.Path, err)
		}
		i, found := slices.BinarySearchFunc(links, name, func(l link, name string) int { return strings.Compare(l.name, name) })
		if !found {
			return nil, within(o.below(name), ErrNotFound)
		}
		switch l := links[i]; l.kind {
		case hardLink:
			o, err = o.f.object(o.below(name), l.address)
		case softLink:
			if *hops--; *hops < 0 {
				return nil, within(o.below(name), errors.New("its soft links go in a circle; name the data set itself"))
			}
			o, err = o.follow(l.target, hops)
		case externalLink:
			other, inner, _ := strings.Cut(strings.TrimSuffix(l.target, "\x00"), "\x00")
			err = within(o.below(name), fmt.Errorf("it is an external link, which is not followed; read %q in the file %q", inner, other))
		default:
			err = within(o.below(name), unsupported("a user-defined link"))
		}
		if err != nil {
			return nil, err
		}
	}
	return o, nil
}

// Column returns a member of a data set of records as a data set, with the same attributes.
func (o *Object) Column(name string) (column *Object, err error) {
	if o.Data == nil {
		return nil, within(o.below(name), ErrNotFound)
	}
	column = new(*o)
	column.Path = o.below(name)
	column.Data, err = o.Data.Member(name)
	return column, err
}

func (o *Object) below(name string) string { return strings.TrimSuffix(o.Path, "/") + "/" + name }

// Walk visits each object below a group once, depth first and in the order of the
// names, until visit fails. It follows only hard links.
func (o *Object) Walk(visit func(*Object) error) error {
	return o.walk(visit, map[int]bool{o.address: true}, 0)
}

func (o *Object) walk(visit func(*Object) error, seen map[int]bool, depth int) error {
	const deepest = 256
	links, err := o.links()
	if depth > deepest {
		err = unsupported("a group within more than %d others", deepest)
	}
	if err != nil {
		return within(o.Path, err)
	}
	for _, l := range links {
		if l.kind != hardLink || seen[l.address] {
			continue
		}
		seen[l.address] = true
		member, err := o.f.object(o.below(l.name), l.address)
		if err == nil {
			err = o.f.ctx.Err()
		}
		if err == nil {
			err = visit(member)
		}
		if err == nil {
			err = member.walk(visit, seen, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
