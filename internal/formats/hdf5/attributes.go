package hdf5

import (
	"slices"
	"strings"
)

// attribute is the parts of an attribute's message.
type attribute struct {
	name       string
	typ, space message
	values     []byte
}

func (o *Object) readAttributes() (all []attribute, err error) {
	err = o.each(attributeMessage, attributeInfoMessage, func(c cursor) error {
		version, flags := c.int(1), c.int(1)
		name, typ, space := c.int(2), c.int(2), c.int(2)
		align := 1
		switch version {
		case 1:
			align, flags = 8, 0
		case 2:
		case 3:
			c.skip(1) // the character set
		default:
			return malformed("an attribute")
		}
		a := attribute{name: string(beforeZero(c.padded(name, align)))}
		a.typ = message{typeMessage, flags & 1 * sharedFlag, c.padded(typ, align)}
		a.space = message{spaceMessage, flags >> 1 & 1 * sharedFlag, c.padded(space, align)}
		a.values = c.rest
		all = append(all, a)
		return c.check("an attribute")
	})
	if err != nil {
		return nil, within(o.Path, err)
	}
	slices.SortStableFunc(all, func(a, b attribute) int { return strings.Compare(a.name, b.name) })
	return all, nil
}

// AttrNames returns the names of the attributes, sorted.
func (o *Object) AttrNames() ([]string, error) {
	all, err := o.attributes()
	names := make([]string, len(all))
	for i, a := range all {
		names[i] = a.name
	}
	return names, err
}

// Attr returns an attribute, or nil if there is none of that name.
func (o *Object) Attr(name string) (*Array, error) {
	all, err := o.attributes()
	i, found := slices.BinarySearchFunc(all, name, func(a attribute, name string) int { return strings.Compare(a.name, name) })
	if !found {
		return nil, err
	}
	path := o.Path + "@" + name
	s, typ, err := o.f.describe(all[i].typ, all[i].space)
	if err == nil {
		err = s.hold(all[i].values)
	}
	if err != nil {
		return nil, within(path, err)
	}
	a, err := s.array(path, typ)
	return a, within(path, err)
}

// Text returns an attribute that is one string, and "" for any other or none.
func (o *Object) Text(name string) (string, error) {
	a, err := o.Attr(name)
	if a == nil || a.Type.Class != String || a.Len() != 1 {
		return "", err
	}
	texts, err := a.Strings(o.f.ctx, 0, 1)
	if err != nil {
		return "", err
	}
	return texts[0], nil
}
