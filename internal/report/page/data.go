package page

import (
	"slices"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// data is the page's cards as the script sees them; script/types.d.ts has the same types.
type data struct {
	Cards     [][]viewData `json:"cards"` // in the order of the page
	Clouds    []cloudData  `json:"clouds"`
	Elsewhere Elsewhere    `json:"elsewhere"`
	// Leading says that bars and tables name only the variables that lead.
	Leading bool `json:"leading"`

	clouds []*figure.Cloud
	thrift
}

// thrift is what a page gives up so as to stay small.
type thrift struct {
	longest   int // of names
	fields    int // which are offered
	noAliases bool
}

// The fields that a page offers, from the most to the fewest.
const (
	allFields   = iota
	labelFields // and the chosen ones
	chosenFields
)

type viewData struct {
	Name   string         `json:"name"`
	Title  string         `json:"title"`
	Chart  *chartData     `json:"chart,omitempty"`
	Panels []figure.Panel `json:"panels,omitempty"`
	Table  *tableData     `json:"table,omitempty"`
}

type chartData struct {
	figure.Chart
	Layers []layerData `json:"layers"`
}

type layerData struct {
	figure.Layer
	Cloud int `json:"cloud"`
}

type cloudData struct {
	figure.Cloud
	Color   int            `json:"color"` // places in Fields, or -1
	Marker  int            `json:"marker"`
	Tags    map[int]string `json:"tags"` // of the points whose labels would become alike if they were plainly shortened
	Longest int            `json:"longestTag"`
	Opacity float64        `json:"opacity"`
	Drawn   int            `json:"drawn"` // the script may add points from the rest

	offered []*figure.Field // of which Fields are copies
}

type tableData struct {
	Header  []string   `json:"header"`
	Rows    [][]string `json:"rows"`
	Over    [][2]int   `json:"over"` // the row and the column of each marked cell
	Shaded  bool       `json:"shaded"`
	Ranked  bool       `json:"ranked"`
	AtFirst int        `json:"atFirst"`
}

func (r *Report) data(t thrift) *data {
	d := &data{Cards: [][]viewData{}, Clouds: []cloudData{}, Elsewhere: r.Elsewhere, thrift: t}
	var some, all bool
	for _, section := range r.Sections {
		for _, card := range section.Cards {
			views := make([]viewData, len(card.Views))
			for i, view := range card.Views {
				views[i] = d.view(view)
			}
			d.Cards, some, all = append(d.Cards, views), some || card.someVariables, all || card.allVariables
		}
	}
	d.Leading = some && !all
	return d
}

func (d *data) view(view View) viewData {
	v := viewData{Name: view.Name, Title: view.Title()}
	switch f := view.Figure.(type) {
	case figure.Chart:
		f.Series, f.Rules = append([]figure.Series{}, f.Series...), append([]figure.Rule{}, f.Rules...)
		v.Chart = &chartData{Chart: f, Layers: []layerData{}}
		for _, l := range f.Layers {
			if !slices.Contains(d.clouds, l.Cloud) {
				d.clouds, d.Clouds = append(d.clouds, l.Cloud), append(d.Clouds, d.cloud(l.Cloud))
			}
			v.Chart.Layers = append(v.Chart.Layers, layerData{l, slices.Index(d.clouds, l.Cloud)})
		}
	case figure.Bars:
		for _, p := range f.Panels {
			v.Panels = append(v.Panels, figure.Panel{Title: p.Title, Names: figure.ShortenAll(p.Names, d.longest), Values: p.Values})
		}
	default:
		v.Table = d.table(view.Table)
	}
	return v
}

func (d *data) cloud(c *figure.Cloud) cloudData {
	data := cloudData{Cloud: *c, Color: -1, Marker: -1, Tags: map[int]string{}, Opacity: c.Opacity(), Drawn: c.Len(), Longest: c.LongestTag()}
	data.Labels, data.Fields = figure.ShortenAll(c.Labels, d.longest), []*figure.Field{}
	data.Aliases = []figure.Alias{}
	for _, alias := range c.Aliases {
		if !d.noAliases {
			data.Aliases = append(data.Aliases, figure.Alias{Name: alias.Name, Labels: figure.ShortenAll(alias.Labels, d.longest)})
		}
	}
	for i, tag := range data.Cloud.Tags() {
		if tag != figure.Shorten(data.Labels[i], data.Longest) {
			data.Tags[i] = tag
		}
	}
	for _, f := range c.Fields {
		if spare := f != c.Color && f != c.Marker; spare && (d.fields == chosenFields || d.fields == labelFields && !f.Label) {
			continue
		}
		if f == c.Color {
			data.Color = len(data.Fields)
		}
		if f == c.Marker {
			data.Marker = len(data.Fields)
		}
		short, names := *f, make([]string, len(f.Groups))
		short.Groups = append([]figure.Group{}, f.Groups...)
		for i, g := range f.Groups {
			names[i] = g.Name
		}
		for i, name := range figure.ShortenAll(names, d.longest) {
			short.Groups[i].Name = name
		}
		data.Fields, data.offered = append(data.Fields, &short), append(data.offered, f)
	}
	return data
}

func (d *data) table(t *Table) *tableData {
	data := &tableData{Header: t.Header, Over: [][2]int{}, Shaded: t.Shaded, Ranked: t.Ranked, AtFirst: rowsAtFirst}
	if t.Short {
		data.AtFirst = rowsAtFirst / 2
	}
	names := make([]string, len(t.Rows))
	for i, row := range t.Rows {
		texts := make([]string, len(row))
		for c, cell := range row {
			if texts[c] = figure.Shorten(cell.Text, max(d.longest, 20)); cell.Over {
				data.Over = append(data.Over, [2]int{i, c})
			}
		}
		data.Rows, names[i] = append(data.Rows, texts), row[0].Text
	}
	for i, name := range figure.ShortenAll(names, d.longest) {
		data.Rows[i][0] = name
	}
	return data
}

func (d *data) hasAliases() bool {
	return slices.ContainsFunc(d.Clouds, func(c cloudData) bool { return len(c.Aliases) > 0 })
}

// hasSpareNumbers reports whether a cloud offers a colouring by a variable that was not asked for.
func (d *data) hasSpareNumbers() bool {
	return slices.ContainsFunc(d.clouds, func(c *figure.Cloud) bool {
		return slices.ContainsFunc(c.Fields, func(f *figure.Field) bool { return !f.Label && f != c.Color && f != c.Marker })
	})
}
