package page

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"hash/fnv"
	"math"
	"math/bits"
	"slices"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// restData is the points that a cloud does not draw, as script/rest.js reads them.
type restData struct {
	Cloud   int             `json:"cloud"`
	Count   int             `json:"count"`
	Counter int             `json:"counter"` // the column that holds steps from one point to the next, or -1
	Names   []byte          `json:"names"`   // a line for each, compressed by zlib
	Columns []packed        `json:"columns"`
	Groups  map[int]*packed `json:"groups"` // by the place of their field
	// Aliases, and the Numbers of fields, are by their places too, and packed as Names is.
	Aliases map[int][]byte `json:"aliases"`
	Numbers map[int][]byte `json:"numbers"`
}

// packed has the numbers Low + Step × code, where each code takes so many bits, the highest first.
type packed struct {
	Low   float64 `json:"low"`
	Step  float64 `json:"step"`
	Bits  int     `json:"bits"`
	Codes []byte  `json:"codes"`
}

// The bits of a coordinate. The fewest put a point within a pixel or two, until the reader zooms.
const fewestBits, mostBits = 8, 16

// pack rounds n values to so many bits. If that is 0 they are whole, and stay exact.
func pack(n, width int, value func(int) float64) packed {
	p, high := packed{Low: math.Inf(1), Step: 1, Bits: width}, math.Inf(-1)
	for i := range n {
		p.Low, high = min(p.Low, value(i)), max(high, value(i))
	}
	if width == 0 {
		p.Bits = bits.Len(uint(high - p.Low))
	} else if levels := float64(int(1)<<width - 1); high/levels > p.Low/levels {
		p.Step = high/levels - p.Low/levels // the range itself may overflow
	}
	p.Codes = make([]byte, 0, (n*p.Bits+7)/8)
	var held uint64
	count := 0
	for i := range n {
		code := min(uint64(1)<<p.Bits-1, uint64(math.Round((value(i)/2-p.Low/2)/p.Step*2)))
		for held, count = held<<p.Bits|code, count+p.Bits; count >= 8; count -= 8 {
			p.Codes = append(p.Codes, byte(held>>(count-8)))
		}
	}
	if count > 0 {
		p.Codes = append(p.Codes, byte(held<<(8-count)))
	}
	return p
}

// restsNeed returns about the bytes of JSON that the rests take, at the least precision.
func (d *data) restsNeed() (size int) {
	const name = 9 // compressed
	for _, c := range d.Clouds {
		if c.Rest != nil {
			size += c.Rest.Len * (name + len(c.Columns)*fewestBits/8) * 4 / 3
		}
	}
	return size
}

// packRests returns the rests of the clouds, in JSON of at most so many bytes, which
// they share by their numbers of points.
func (d *data) packRests(room int) (all []restData) {
	const markup = 4000 // of one, beside what is packed
	points := 0
	for _, c := range d.Clouds {
		if c.Rest != nil {
			points += c.Rest.Len
		}
	}
	for at, c := range d.Clouds {
		if c.Rest == nil || c.Rest.Len == 0 {
			continue
		}
		own := int(float64(room) * float64(c.Rest.Len) / float64(points))
		own = (own - markup) * 3 / 4 // base64 takes a third more
		if r := packRest(c, own); r.Count > 0 {
			r.Cloud = at
			r.packDetails(c, own)
			all, room = append(all, r), room-markup-r.size()*4/3
		}
		points -= c.Rest.Len
	}
	return all
}

func (r restData) size() int {
	size := len(r.Names)
	for _, column := range r.Columns {
		size += len(column.Codes)
	}
	for _, field := range r.Groups {
		size += len(field.Codes)
	}
	for _, text := range r.Aliases {
		size += len(text)
	}
	for _, text := range r.Numbers {
		size += len(text)
	}
	return size
}

// packDetails adds the aliases and the fields of numbers that fit in what is left of the room.
func (r *restData) packDetails(c cloudData, room int) {
	r.Aliases, r.Numbers = map[int][]byte{}, map[int][]byte{}
	add := func(to map[int][]byte, at int, entry func(int) string) {
		if entry == nil {
			return
		}
		left := room - r.size()
		if text, count := packNames(r.Count, entry, left); count == r.Count && len(text) <= left {
			to[at] = text
		}
	}
	for at := range c.Aliases {
		add(r.Aliases, at, c.Rest.Aliases[at])
	}
	for at, f := range c.offered {
		add(r.Numbers, at, c.Rest.Numbers[f])
	}
}

// packRest fits a cloud's rest into so many bytes. It gives up precision first, then the
// middles of names as long as they stay distinct, and at last the later points.
func packRest(c cloudData, room int) restData {
	rest, lengths := c.Rest, []int{40, 20, 12}
	r := restData{Count: rest.Len, Counter: rest.Counter, Columns: make([]packed, len(c.Columns)), Groups: map[int]*packed{}}
	rounded := len(c.Columns) - min(1, 1+rest.Counter)
	label, distinct := rest.Label, 0
	for r.Count > 0 && room > 0 {
		r.packExact(c)
		var named int
		r.Names, named = packNames(r.Count, label, room)
		each := float64(r.size()-len(r.Names))/float64(r.Count) + float64(len(r.Names))/float64(named)
		width := min(mostBits, int(8*(float64(room)/float64(r.Count)-each)/float64(rounded)))
		if width >= fewestBits {
			for column := range r.Columns {
				if column != rest.Counter {
					r.Columns[column] = pack(r.Count, width, func(i int) float64 { return rest.Value(i, column) })
				}
			}
			return r
		}
		lengths = slices.DeleteFunc(lengths, func(n int) bool { return !hasLonger(rest, n) })
		if len(lengths) > 0 {
			if distinct == 0 {
				distinct = countDistinct(rest.Len, rest.Label)
			}
			longest := lengths[0]
			shorter := func(i int) string { return figure.Shorten(rest.Label(i), longest) }
			if lengths = lengths[1:]; countDistinct(rest.Len, shorter) == distinct {
				label = shorter
				continue
			}
		}
		lengths, r.Count = nil, int(.99*float64(room)/(each+float64(rounded*fewestBits)/8))
	}
	return restData{}
}

// packExact packs the counter and the groups.
func (r *restData) packExact(c cloudData) {
	if r.Counter >= 0 {
		r.Columns[r.Counter] = pack(r.Count, 0, func(i int) float64 {
			if i == 0 {
				return c.Rest.Value(0, r.Counter)
			}
			return c.Rest.Value(i, r.Counter) - c.Rest.Value(i-1, r.Counter)
		})
	}
	for at, f := range c.offered {
		if group := c.Rest.Groups[f]; group != nil {
			r.Groups[at] = new(pack(r.Count, 0, func(i int) float64 { return float64(group(i)) }))
		}
	}
}

// packNames compresses n names, or fewer once they have overflowed the room.
func packNames(n int, label func(int) string, room int) (text []byte, count int) {
	var buffer bytes.Buffer // does not fail
	compressor := zlib.NewWriter(&buffer)
	lines := bufio.NewWriter(compressor)
	for ; count < n && buffer.Len() <= room; count++ {
		_, _ = lines.WriteString(label(count) + "\n")
	}
	_, _ = lines.Flush(), compressor.Close()
	return buffer.Bytes(), count
}

func hasLonger(rest *figure.Rest, characters int) bool {
	for i := range rest.Len {
		if len(rest.Label(i)) > characters {
			return true
		}
	}
	return false
}

func countDistinct(n int, label func(int) string) int {
	sums, hash := make([]uint64, n), fnv.New64a()
	for i := range sums {
		hash.Reset()
		_, _ = hash.Write([]byte(label(i))) // never fails
		sums[i] = hash.Sum64()
	}
	slices.Sort(sums)
	return len(slices.Compact(sums))
}
