package page

import "github.com/eckart-go/eckart/internal/report/figure"

func arrowLayers(solid Variables, dashed []Variables) (layers []figure.Layer) {
	for i, v := range append([]Variables{solid}, dashed...) {
		if v.Values == nil {
			continue
		}
		cloud, _ := v.cloud("variable")
		if i > 0 {
			cloud.Style.Color = figure.Plum
		}
		if cloud.Len() > 0 {
			layers = append(layers, figure.Layer{Cloud: cloud, Named: mostArrows, Arrows: true, Dashed: i > 0, NoDots: cloud.Len() <= mostArrows})
		}
	}
	return layers
}

func arrowsShown(layers []figure.Layer) (text string) {
	for _, l := range layers {
		if l.Dashed {
			text += " Dashed arrows are supplementary variables, which took no part in the fit."
		}
		if l.Cloud.Total > mostArrows {
			text += withCounts(" Only the %d longest of the %d arrows are drawn.", mostArrows, l.Cloud.Total)
		}
		if l.Cloud.Total > mostArrows && l.Cloud.Total <= MostListed {
			text += " Search for another to add it."
		}
	}
	return text
}

// Circle returns the correlation circle, for a table of correlations. Variables that
// took no part in the fit are dashed.
func (v Variables) Circle(dashed ...Variables) []Card {
	layers := arrowLayers(v, dashed)
	if v.Axes.shown() < 2 || layers == nil {
		return nil
	}
	views := v.Axes.pairs(func(x, y int) figure.Chart {
		chart := figure.Chart{Title: "Correlation circle", X: v.Axes.axis(x), Y: v.Axes.axis(y), Layers: layers, Circle: true}
		chart.X.Include, chart.Y.Include = []float64{-1.15, 1.15}, []float64{-1.15, 1.15}
		return chart
	})
	caption := "Each variable's correlation with the two components. The nearer its arrow comes to the circle, the more of it they explain. " +
		"Variables whose long arrows point the same way rise together." + arrowsShown(layers) + thinned(layers[0].Cloud)
	return []Card{{Name: circleFigure, Choice: axesChoice, Views: views, Caption: caption}}
}
