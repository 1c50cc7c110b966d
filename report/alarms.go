package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/run"
)

var (
	distanceNames   = [2]string{"T²", "Q"}
	distanceFigures = [2]string{page.FigureName("t2"), page.FigureName("q")}
	causesFigure    = page.FigureName("causes")
)

// addHistory ends the history, if there is one, and adds its sections.
func (d *drawing) addHistory() {
	h := d.history
	if h == nil {
		return
	}
	if !h.named {
		h.name()
	}
	h.endAlarm()
	h.keepWorst()
	if !h.ordered {
		d.Add("What makes them odd?", h.outlierCards(), h.causeCards())
		return
	}
	d.Add("When were the limits passed?", h.lineCards())
	causes := h.causeCards() // while the worst come first
	slices.SortFunc(h.alarms, func(a, b alarm) int { return a.first - b.first })
	d.Add("What caused the alarms?", h.alarmCards(), causes)
	d.Add("Which rows could not be judged?", h.badCards())
}

func (h *history) lineCards() (cards []page.Card) {
	for s, meaning := range [2]string{
		"Above the limit, the variables move together as usual, but unusually far.",
		"Above the limit, the usual relations between the variables are broken.",
	} {
		if math.IsNaN(h.limits[s]) {
			continue
		}
		if h.run > 1 {
			meaning += fmt.Sprintf(" A row there is an alarm once %d outliers have come in a row.", h.run)
		}
		if cards == nil && h.evidence != "" {
			meaning += " " + h.evidence
		}
		name := distanceNames[s]
		cards = append(cards, h.lines[s].Cards(page.Watch{Name: distanceFigures[s], Title: name + ", row by row", Quantity: name, Label: h.labelName(), Limit: h.limits[s], Caption: meaning})...)
	}
	return cards
}

// labelled puts what belongs to the label, if the rows have one, before the rest.
func labelled[T string | page.Cell](h *history, label, rest []T) []T {
	if h.label < 0 {
		return rest
	}
	return append(label, rest...)
}

func (h *history) labelName() string {
	if h.label < 0 {
		return ""
	}
	return cmp.Or(page.Text(h.labelNames[h.label]).Text, "name")
}

// alarmTable lists the alarms by some first cells, their peaks and their causes.
func (h *history) alarmTable(title string, header []string, peak string, first func(alarm) []page.Cell) page.Table {
	measured := distanceNames[:]
	if math.IsNaN(h.limits[1]) {
		measured = measured[:1]
	}
	for _, name := range measured {
		header = append(header, peak+name)
	}
	table := page.Table{Title: title, Header: append(header, "caused by")}
	for _, a := range h.alarms {
		cells := first(a)
		for s := range measured {
			cells = append(cells, page.Distance(a.peaks[s], h.limits[s]))
		}
		var causes []string
		for _, c := range a.main {
			if causes == nil || c.part >= .05 {
				causes = append(causes, fmt.Sprintf("%s (%.0f%%)", figure.Shorten(h.variable(c.variable), 40), 100*c.part))
			}
		}
		table.Rows = append(table.Rows, append(cells, page.Text(cmp.Or(strings.Join(causes, ", "), "many variables alike"))))
	}
	return table
}

// alarmCaption explains the causes, and says if some alarms are not listed.
func (h *history) alarmCaption() string {
	caption := " A cause's percentage is its share of the distances that were over their limits."
	if h.count > len(h.alarms) {
		caption += fmt.Sprintf(" Of the %s, these are the %s largest; eckart outliers -o writes every row.", run.Counted(h.count, h.noun()), run.Grouped(len(h.alarms)))
	}
	return caption
}

func (h *history) noun() string {
	if h.ordered {
		return "alarm"
	}
	return "outlier"
}

// outlierCards lists the alarms of rows in no order, which are single rows.
func (h *history) outlierCards() []page.Card {
	table := h.alarmTable("Outliers", labelled(h, []string{h.labelName()}, []string{"row"}), "", func(a alarm) []page.Cell {
		return labelled(h, []page.Cell{{Text: a.from}}, []page.Cell{page.Whole(a.first)})
	})
	return table.Cards("The rows over a limit, the furthest first." + h.alarmCaption() +
		" Nothing shows that the rows are in the order of time; if they are, the report of eckart outliers draws them so.")
}

func (h *history) alarmCards() []page.Card {
	header := labelled(h, []string{"from", "to"}, []string{"first row", "last row", "outliers"})
	table := h.alarmTable("Alarms", header, "highest ", func(a alarm) []page.Cell {
		return labelled(h, []page.Cell{{Text: a.from}, {Text: a.to}}, []page.Cell{page.Whole(a.first), page.Whole(a.last), page.Whole(a.rows)})
	})
	caption := "An alarm is an unbroken run of rows over a limit."
	if h.run > 1 {
		caption = fmt.Sprintf("An alarm is an unbroken run of %d or more rows over a limit.", h.run)
	}
	table.Wide = true
	return table.Cards(caption + h.alarmCaption())
}

// causeCards shows the causes of all alarms together, and of the first ones in the list.
func (h *history) causeCards() []page.Card {
	const mostShown = 30
	var views []page.View
	add := func(name string, causes [2][]cause) {
		bars := figure.Bars{Title: "Causes: " + name}
		for s, list := range causes {
			panel := figure.Panel{Title: "% of " + distanceNames[s] + ", in the rows over its limit"}
			for _, c := range list {
				panel.Names, panel.Values = append(panel.Names, h.variable(c.variable)), append(panel.Values, 100*c.part)
			}
			if panel.Names = figure.ShortenAll(panel.Names, 200); list != nil {
				bars.Panels = append(bars.Panels, panel)
			}
		}
		if bars.Panels != nil {
			views = append(views, page.View{Name: name, Figure: bars})
		}
	}
	add("all "+h.noun()+"s", [2][]cause{h.overall[0].leading(mostCauses), h.overall[1].leading(mostCauses)})
	for _, a := range h.alarms[:min(len(h.alarms), mostShown)] {
		if h.count == 1 {
			break
		} else if !h.ordered && a.from != "" {
			add(figure.Shorten(a.from, 40)+" (row "+run.Grouped(a.first)+")", a.causes)
		} else if a.rows == 1 {
			add("row "+run.Grouped(a.first), a.causes)
		} else {
			add("rows "+run.Grouped(a.first)+" to "+run.Grouped(a.last), a.causes)
		}
	}
	if views == nil {
		return nil
	}
	return []page.Card{{
		Name: causesFigure, Views: views, Choice: "Show",
		Caption: "What each variable adds to the distances. A fault in one variable also raises the shares of those that are correlated with it.",
	}}
}

func (h *history) badCards() []page.Card {
	table := page.Table{Title: "Bad rows", Header: labelled(h, []string{h.labelName()}, []string{"row", "problem"})}
	caption := "These rows have no T² and no Q."
	for _, m := range h.bad {
		table.Rows = append(table.Rows, labelled(h, []page.Cell{{Text: m.labels[0]}}, []page.Cell{page.Whole(m.number), {Text: m.problem}}))
	}
	if h.badRows > len(h.bad) {
		caption += fmt.Sprintf(" They are the first %s of %s.", run.Grouped(len(h.bad)), run.Grouped(h.badRows))
	}
	return table.Cards(caption)
}
