package concept

import (
	"context"
	"strconv"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// Schema describes the lists as a table with a line for each item. Its columns are
// row, rank (from 1), item, score and, if the items have any, title. Labels come
// before variables in a file, so the score is then a label too.
func (l *Lists) Schema() matrix.Schema {
	s := matrix.Schema{Cols: 1, Names: []string{"score"}, LabelNames: []string{"row", "rank", "item"}}
	s.Layout.Labels = map[string]matrix.LabelType{"rank": matrix.LabelInteger}
	if l.model.facts.ColumnTitles != nil {
		s.Cols, s.Names, s.LabelNames = 0, []string{}, append(s.LabelNames, "score", "title")
		s.Layout.Labels["score"] = matrix.LabelReal
	}
	return s
}

// EachBlock is [Lists.Each] for the table that [Lists.Schema] describes.
func (l *Lists) EachBlock(ctx context.Context, use func(matrix.Block) error) error {
	schema, ranks := l.Schema(), columns.Numbered("", l.opts.Top)
	labels := make([][]string, len(schema.LabelNames))
	var scores []float64
	return l.Each(ctx, func(lists []List) error {
		scores = scores[:0]
		for c := range labels {
			labels[c] = labels[c][:0]
		}
		for _, list := range lists {
			for at, item := range list.Items {
				labels[0], labels[1], labels[2] = append(labels[0], list.Row), append(labels[1], ranks[at]), append(labels[2], item.Name)
				if schema.Cols == 0 {
					labels[3], labels[4] = append(labels[3], strconv.FormatFloat(item.Score, 'g', -1, 64)), append(labels[4], item.Title)
				} else {
					scores = append(scores, item.Score)
				}
			}
		}
		if len(labels[0]) == 0 {
			return nil
		}
		return use(matrix.Block{Values: matrix.NewDense(len(labels[0]), schema.Cols, scores), Labels: labels})
	})
}
