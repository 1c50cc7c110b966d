package model_test

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/picture"
)

const released = "../internal/cli/testdata/released/"

// The values are what the release that wrote each file gave for the row
// 1, 2, 3, 4, 5, 1, 2, …, and for the inverse of those scores.
func TestReleasedModels(t *testing.T) {
	for _, c := range []struct {
		file, kind, names string
		warnings          int
		scores, inverse   []float64
	}{
		{"testdata/steps-1.npz", "pca", "PC1,PC2", 2, []float64{-3.072955238606406, -0.46534833978110735},
			[]float64{1.3720945673463905, 1.9634509943796299, 2.019638388078204}},
		{"testdata/counts-1.npz", "pca", "PC1,PC2", 3, []float64{0.39709970546697143, -0.16816888115843986},
			[]float64{374.5203606273723, 555.6175103522089, 625.0390962248684}},
		{released + "pca-1.npz", "pca", "PC1,PC2", 0, []float64{-5.317340792930359, -16.231695355673406},
			[]float64{5.13986270897173, 0.2674315206005742, 0.7457903581500976, 39.578833286769125, 23.86035088502588, -0.014778906447413878, -0.35041033375687564,
				0.8621086784148677, -0.11932462610812972, -0.9558280200848072, 1.6993520105268072, 2.2091153650970408, 1.4837680886295768}},
		{released + "kpca-1.npz", "kpca", "PC1,PC2", 0, []float64{0.06755105098934705, 0.0507535739905765},
			[]float64{2.7309182579253584, 5.2908733665947265, 5.540200685557651, 6.6310356183779575, 7.042760160275469, 7.537291193715936, 4.723499575630435, 3.9559736322605197}},
		{released + "mds-1.npz", "mds", "PCo1,PCo2", 0, []float64{0.041848044215046815, -0.07982327932489489},
			[]float64{2.3704801305285437, 5.069509393956119, 5.919617644158558, 7.79648966403198, 8.309303503350613, 8.139460356485634, 3.976917785378511, 3.125825692820684}},
		{released + "mds-given-1.npz", "mds", "PCo1,PCo2", 1, []float64{151.09957427242693, 164.90257319405788},
			[]float64{1767.7880046073562, 1266.446852775968, 1586.9521341755014, 1699.253766437632, 1386.4267660782298, 1160.794541177059, 1193.4395864835742, 1837.304903732395, 1195.5079327692495, 1464.8869914644497}},
		{released + "svd-1.npz", "svd", "SV1,SV2", 0, []float64{0.4188778532473353, 0.8863404965221889},
			[]float64{0.24183924132992107, 0.2418392413299211, 0.24183924132992105, 0.6267373755310915, 0.6267373755310917}},
		{released + "concepts-1.npz", "concepts", "C1,C2", 0, []float64{4.245955258472844, 5.809361620785702},
			[]float64{1.6516184498308453, 2.684395343952, 1.651618449830846, 4.4223948900870775, 4.4223948900870775}},
		{released + "concepts-ratings-1.npz", "concepts", "bias,C1", 1, []float64{0.19008824255352585, -1.949211617175518},
			[]float64{2.1142023857151386, 1.9367054134507695, 2.114202385715138, 4.409072566379074, 4.409072566379074}},
		{released + "autoencoder-1.npz", "autoencoder", "Z1", 1, []float64{-6.563794106532271},
			[]float64{9.285454194760872, -1.7873574502887166, 1.0039647581061677}},
		{"../concept/testdata/v1.npz", "concepts", "C1,C2", 0, []float64{3.4641016151377535, 6.363961030678929},
			[]float64{1.9999999999999998, 2, 2.0000000000000004, 4.500000000000002, 4.5}},
		{"../concept/testdata/v1-ratings.npz", "concepts", "bias,C1,C2", 1, []float64{0.07681428046285929, -1.3904639503076723, 0.00010284332100346772},
			[]float64{2.4347958911372083, 1.9708381407162938, 2.4347958911372083, 4.066718664053739, 4.066718664053739}},
		{"../autoencoder/testdata/version1.npz", "autoencoder", "Z1", 0, []float64{-2913286.8869014955},
			[]float64{519403524.8012283, 851828237.1781716, 1957121995.9674778, 2154098821.3039002}},
	} {
		t.Run(filepath.Base(c.file), func(t *testing.T) {
			file := testkit.Must(model.ReadFile(c.file))
			if file.Kind != c.kind || file.Version != 1 {
				t.Errorf("it is a %q of version %d", file.Kind, file.Version)
			}
			for _, m := range []model.Model{testkit.Must(file.Model()), reloaded(testkit.Must(file.Model()))} {
				x := matrix.NewDense[float64](1, m.Contract().Cols, nil)
				for j := range x.Data {
					x.Data[j] = float64(j%5 + 1)
				}
				scores := testkit.Must(encode(t, m, named(x, m.Contract().Names...).Stream(), defaults))
				testkit.Near(t, "scores", flat(scores.Table), c.scores, 1e-12*max(1, math.Abs(c.scores[0])))
				testkit.Near(t, "inverse", flat(testkit.Must(decode(t, m, scores.Stream(), defaults)).Table), c.inverse, 1e-12*slices.Max(c.inverse))
				if strings.Join(scores.Names, ",") != c.names || len(m.Remarks()) != c.warnings {
					t.Errorf("the scores are %q and the remarks %v", scores.Names, m.Remarks())
				}
			}
		})
	}
}

func TestReleasedStepsLabelsAndWarnings(t *testing.T) {
	m := testkit.Must(model.LoadFile("testdata/steps-1.npz"))
	if steps := m.Contract().Steps; !slices.Equal(steps, []string{"log1p", "tfidf"}) {
		t.Errorf("the steps are %q", steps)
	}
	if r := m.Remarks()[1]; r.Code != "unclassified" || r.Level != matrix.Warning || r.Option != "Scale" || !strings.Contains(r.Text, "97.6%") {
		t.Errorf("the warning is %#v", r)
	}
	got := testkit.Must(encode(t, m, open(t, format.Options{Expect: m.Contract()}, textFile(t, "new.csv", "c,shop,b,sku,a\n3,12,2,007,1\n")), defaults))
	testkit.Near(t, "scores", flat(got.Table), []float64{-3.072955238606406, -0.46534833978110735}, 1e-12)
	sameLabels(t, got.Table, matrix.Table{LabelNames: []string{"sku", "shop"}, Block: matrix.Block{Labels: [][]string{{"007"}, {"12"}}}})
}

func TestReleasedFilesThatEncodeNothing(t *testing.T) {
	for _, name := range []string{released + "summary-qr-1.npz", released + "summary-covariance-1.npz"} {
		m := testkit.Must(pca.FitSummary(t.Context(), testkit.Must(model.ReadFile(name)).Content.(*pca.Summary), pca.Options{}))
		testkit.Near(t, name, m.SingularValues(), []float64{14.950991328588922, 10.722588313793596, 3.5168959355886886}, 1e-12)
		fails[*matrix.ModelError](t, errOf(model.LoadFile(name)), "summary", "does not encode")
	}
	for _, name := range []string{released + "image-1.npz", "../picture/testdata/version1.npz"} {
		content := testkit.Must(model.ReadFile(name)).Content.(*picture.Compressed)
		fails[*matrix.ModelError](t, errOf(model.Load(bytes.NewReader(testkit.Saved(content)))), "image", "does not encode")
	}
}

func TestFilesThatAreNoModels(t *testing.T) {
	arrays := filepath.Join(t.TempDir(), "arrays.npz")
	for _, name := range []string{"../examples/wine.csv", testkit.Must(arrays, format.Write(arrays, sparse(named(sample(3, 2).Values)), format.WriteOptions{}))} {
		fails[*matrix.ModelError](t, errOf(model.ReadFile(name)), name)
		fails[*matrix.ModelError](t, errOf(model.KindOf(name)), name)
	}
	fails[*format.FileError](t, errOf(model.ReadFile(t.TempDir())))
	if _, err := model.LoadFile("absent.npz"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
