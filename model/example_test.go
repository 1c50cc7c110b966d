package model_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

// Fit a file, save the model, and apply it later.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "wine")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	name := filepath.Join(dir, "wine.npz")

	wine, err := format.Read(ctx, format.Options{}, "../examples/wine.csv")
	if err != nil {
		log.Fatal(err)
	}
	fit, err := pca.Fit(ctx, wine, pca.Options{K: 2, Scale: true})
	if err != nil {
		log.Fatal(err)
	}
	if err := model.SaveFile(name, fit); err != nil {
		log.Fatal(err)
	}

	m, err := model.LoadFile(name)
	if err != nil {
		log.Fatal(err)
	}
	scores, err := m.Transform(ctx, wine, matrix.TransformOptions{}) // matches the columns by name
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s of the first wine: %.3f\n", m.Contract().Scores, scores.Row(0))
	// Output: [PC1 PC2] of the first wine: [3.307 1.439]
}

// Recommend a film to a person who has rated two.
func Example_recommend() {
	ctx := context.Background()
	ratings, err := format.Read(ctx, format.Options{}, "../examples/ratings.csv")
	if err != nil {
		log.Fatal(err)
	}
	m, err := concept.Fit(ctx, ratings, concept.Options{K: 2})
	if err != nil {
		log.Fatal(err)
	}
	person, err := m.QueryNamed(map[string]float64{"Alien": 3, "Titanic": 4})
	if err != nil {
		log.Fatal(err)
	}
	films, err := person.Recommend(concept.RankOptions{Top: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, with %.2f\n", films[0].Name, films[0].Score)
	// Output: Casablanca, with 2.00
}

// wineModel stands for a model that was fitted earlier.
func wineModel() *pca.Model {
	ctx := context.Background()
	wine, err := format.Read(ctx, format.Options{}, "../examples/wine.csv")
	if err != nil {
		log.Fatal(err)
	}
	m, err := pca.Fit(ctx, wine, pca.Options{K: 2, Scale: true})
	if err != nil {
		log.Fatal(err)
	}
	return m
}

// Score a file of any size, and write the scores with the rows' labels.
func ExampleTransform() {
	ctx, m := context.Background(), wineModel()
	dir, err := os.MkdirTemp("", "wine")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	reader, err := format.Open(ctx, format.Options{Expect: m.Contract()}, "../examples/wine.csv")
	if err != nil {
		log.Fatal(err)
	}
	defer reader.Close()
	scores, err := model.Transform(ctx, m, reader, matrix.TransformOptions{})
	if err != nil {
		log.Fatal(err)
	}
	if err := scores.WriteFile(ctx, filepath.Join(dir, "scores.csv")); err != nil {
		log.Fatal(err)
	}
	rows, _ := scores.Dims()
	fmt.Println(rows, "rows of", scores.Schema().LabelNames, scores.Schema().Names)
	// Output: 178 rows of [cultivar] [PC1 PC2]
}

// Find the wine that lies at a point of the plot of scores.
func ExampleInverse() {
	ctx, m := context.Background(), wineModel()
	scores := matrix.Table{
		Names: []string{"PC1", "PC2"},
		Block: matrix.Block{Values: matrix.NewDense(1, 2, []float64{3.307, 1.439})},
	}
	rows, err := model.Inverse(ctx, m, scores.Stream(), matrix.TransformOptions{})
	if err != nil {
		log.Fatal(err)
	}
	wine, err := rows.Table(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %.2f\n", wine.Names[0], wine.At(0, 0))
	// Output: alcohol: 13.95
}

// Find the wine that fits the model least, and why.
func ExampleOutliers() {
	ctx, m := context.Background(), wineModel()
	reader, err := format.Open(ctx, format.Options{Expect: m.Contract()}, "../examples/wine.csv")
	if err != nil {
		log.Fatal(err)
	}
	defer reader.Close()
	verdicts, err := model.Outliers(ctx, m, reader, pca.MonitorOptions{Training: true})
	if err != nil {
		log.Fatal(err)
	}
	// The tally needs a pass. Table and WriteFile make one too, and keep each row's verdict.
	if err := verdicts.Each(ctx, func(matrix.Block) error { return nil }); err != nil {
		log.Fatal(err)
	}
	tally := verdicts.Tally()
	fmt.Println(tally.Outliers, "of", tally.Rows, "are outliers")
	if tally.Outliers > 0 {
		fmt.Println("the furthest is row", tally.Furthest[0].Row+1, "for its", tally.Furthest[0].Cause)
	}
	// Output:
	// 10 of 178 are outliers
	// the furthest is row 122 for its ash
}
