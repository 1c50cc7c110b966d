package report_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/kpca"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/mds"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/report"
	"github.com/eckart-go/eckart/svd"
)

func TestEveryKindGivesAPageWithoutItsFolder(t *testing.T) {
	ctx, dir := t.Context(), filepath.Join(t.TempDir(), "private-folder")
	name, gappy := filepath.Join(testkit.Must(dir, os.Mkdir(dir, 0o700)), "wine.csv"), filepath.Join(dir, "gappy.csv")
	text := string(testkit.Must(os.ReadFile("../examples/wine.csv")))
	testkit.Must(name, os.WriteFile(name, []byte(text), 0o600))
	testkit.Must(gappy, os.WriteFile(gappy, []byte(strings.Replace(text, "14.23", "", 1)), 0o600))
	wine, gaps := testkit.Must(format.Read(ctx, format.Options{}, name)), testkit.Must(format.Read(ctx, format.Options{}, gappy))
	for kind, c := range map[string]struct {
		m    model.Model
		data matrix.Table
	}{
		"pca":           {testkit.Must(pca.Fit(ctx, wine, pca.Options{K: 2})), wine},
		"pca with gaps": {testkit.Must(pca.Fit(ctx, gaps, pca.Options{K: 1, Missing: matrix.MissingDrop})), gaps},
		"summary":       {testkit.Must(pca.FitSummary(ctx, testkit.Must(pca.Summarize(ctx, wine.Stream(), pca.Options{})), pca.Options{})), wine},
		"kpca":          {testkit.Must(kpca.Fit(ctx, gaps, kpca.Options{Scale: true, K: 2, Missing: matrix.MissingDrop})), gaps},
		"mds":           {testkit.Must(mds.Fit(ctx, wine, mds.Options{K: 2, Distance: mds.BrayCurtis})), wine},
		"svd":           {testkit.Must(testkit.Must(svd.Decompose(ctx, wine, svd.Options{K: 2})).Model()), wine},
		"concepts":      {testkit.Must(concept.Fit(ctx, wine, concept.Options{K: 2})), wine},
		"ratings":       {testkit.Must(concept.Fit(ctx, gaps, concept.Options{K: 2, PredictRatings: true, Regularization: 1})), gaps},
		"autoencoder":   {testkit.Must(autoencoder.Fit(ctx, wine, autoencoder.Options{Hidden: []int{4}, Epochs: 3})), wine},
	} {
		for how, data := range map[string]matrix.Stream{"with data": c.data.Stream(), "without data": nil} {
			t.Run(kind+" "+how, func(t *testing.T) {
				page := testkit.Must(report.New(ctx, c.m, data, report.Options{}))
				var html strings.Builder
				testkit.Must(page, page.WriteHTML(&html))
				if before, after, found := strings.Cut(html.String(), filepath.Base(dir)); found {
					t.Errorf("the page holds the folder: %s…%s", before[len(before)-60:], after[:60])
				}
				if file := filepath.Base(c.data.Schema().Sources[0]); data != nil && !strings.Contains(html.String(), file) {
					t.Errorf("the page does not name %s", file)
				}
				if len(page.Figures()) == 0 || !strings.Contains(html.String(), "<svg") {
					t.Error("the page has no figure")
				}
				for _, figure := range page.Figures() {
					if !slices.Contains(report.FigureNames(), figure.Name) {
						t.Errorf("the figure %q is not listed", figure.Name)
					}
				}
			})
		}
	}
}

func TestTheScreeOfAScalingHasEveryNegativeEigenvalue(t *testing.T) {
	dune := testkit.Must(format.Read(t.Context(), format.Options{}, testkit.Data(t, "biology/ecology/dune.csv")))
	for _, k := range []int{2, 14} { // 14 are positive, and 5 negative
		m := testkit.Must(mds.Fit(t.Context(), dune, mds.Options{K: k, Distance: mds.BrayCurtis}))
		var scree, cumulative strings.Builder
		figures := testkit.Must(report.New(t.Context(), m, nil, report.Options{})).Figures()
		testkit.Must(k, errors.Join(figures[0].WriteSVG(&scree), figures[1].WriteSVG(&cumulative)))
		if bars := strings.Count(scree.String(), `z" fill="#d55e00"`); bars != 5 || k == 14 && !strings.Contains(cumulative.String(), "k = 14: 100.0%") {
			t.Errorf("with %d axes %d bars hang below, or the shares do not end at 100%%", k, bars)
		}
	}
}
