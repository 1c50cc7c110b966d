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
		name := distanceNames[s]
		cards = append(cards, h.lines[s].Cards(page.Watch{Name: distanceFigures[s], Title: name + ", row by row", Quantity: name, Limit: h.limits[s], Caption: meaning})...)
	}
	for _, card := range cards {
		if chart, ok := card.Views[0].Figure.(figure.Chart); ok && chart.X.Unit == figure.Labelled {
			chart.X.Title = cmp.Or(page.Text(h.labelNames[h.label]).Text, chart.X.Title)
			card.Views[0].Figure = chart
		}
	}
	return cards
}

// labelled puts the cells of the label, if the rows have one, before others.
func (h *history) labelled(labels, cells []page.Cell) []page.Cell {
	if h.label < 0 {
		return cells
	}
	return append(labels, cells...)
}

func (h *history) alarmCards() []page.Card {
	table := page.Table{Title: "Alarms", Header: []string{"first row", "last row", "outliers", "highest T²", "highest Q", "caused by"}}
	if h.label >= 0 {
		table.Header = append([]string{"from", "to"}, table.Header...)
	}
	noQ := math.IsNaN(h.limits[1])
	if noQ {
		table.Header = slices.Delete(table.Header, len(table.Header)-2, len(table.Header)-1)
	}
	for _, a := range h.alarms {
		cells := []page.Cell{page.Whole(a.first), page.Whole(a.last), page.Whole(a.rows)}
		for s, peak := range a.peaks {
			if s == 0 || !noQ {
				cells = append(cells, page.Cell{Text: figure.Round(peak, 4), Over: peak > h.limits[s]})
			}
		}
		var causes []string
		for _, c := range a.main {
			if causes == nil || c.part >= .05 {
				causes = append(causes, fmt.Sprintf("%s (%.0f%%)", figure.Shorten(h.variable(c.variable), 40), 100*c.part))
			}
		}
		cells = append(cells, page.Text(cmp.Or(strings.Join(causes, ", "), "many variables alike")))
		table.Rows = append(table.Rows, h.labelled([]page.Cell{{Text: a.from}, {Text: a.to}}, cells))
	}
	caption := "An alarm is an unbroken run of rows over a limit."
	if h.run > 1 {
		caption = fmt.Sprintf("An alarm is an unbroken run of %d or more rows over a limit.", h.run)
	}
	caption += " A cause's percentage is its share of the distances that were over their limits."
	if h.count > len(h.alarms) {
		caption += fmt.Sprintf(" Of the %s, these are the %s largest; eckart outliers -o writes every row.", run.Counted(h.count, "alarm"), run.Grouped(len(h.alarms)))
	}
	cards := table.Cards(caption)
	for i := range cards {
		cards[i].Wide = true
	}
	return cards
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
	add("all alarms", [2][]cause{h.overall[0].leading(mostCauses), h.overall[1].leading(mostCauses)})
	for _, a := range h.alarms[:min(len(h.alarms), mostShown)] {
		if h.count == 1 {
			break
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
		Name: causesFigure, Views: views, Choice: "Alarm",
		Caption: "What each variable adds to the distances. A fault in one variable also raises the shares of those that are correlated with it.",
	}}
}

func (h *history) badCards() []page.Card {
	table, caption := page.Table{Title: "Bad rows", Header: []string{"row", "problem"}}, "These rows have no T² and no Q."
	if h.label >= 0 {
		table.Header = append([]string{cmp.Or(page.Text(h.labelNames[h.label]).Text, "name")}, table.Header...)
	}
	for _, m := range h.bad {
		table.Rows = append(table.Rows, h.labelled([]page.Cell{{Text: m.labels[0]}}, []page.Cell{page.Whole(m.number), {Text: m.problem}}))
	}
	if h.badRows > len(h.bad) {
		caption += fmt.Sprintf(" They are the first %s of %s.", run.Grouped(len(h.bad)), run.Grouped(h.badRows))
	}
	return table.Cards(caption)
}
