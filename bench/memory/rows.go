//go:build unix

package main

import "maps"

// inputs are made when a command names them.
var inputs map[string]maker

func init() { // not in the declaration, because an input may be made from others
	inputs = map[string]maker{
		"tall.csv":    csv(300_000, 20, 0),
		"sheet.csv":   csv(100_000, 20, 0), // ten times as many rows still fit in a workbook
		"survey.csv":  survey(300_000),
		"gaps.csv":    csv(50_000, 20, .02),
		"wide.csv":    csv(12, 500_000, 0),
		"tall.npy":    npy("<f8", 30_000, 400, 0),
		"long.npy":    npy("<f4", 1_200_000, 20, 0),
		"wide.npy":    npy("<f4", 200, 50_000, 0),
		"square.npy":  npy("<f8", 660, 660, 0),
		"middle.npy":  npy("<f8", 3000, 1000, 0),
		"bytes.npy":   npy("|i1", 100_000, 500, .01),
		"gram.npy":    square(1000, func(i, j int) int { return 1 + min(i, j) }),
		"general.npy": square(660, func(i, j int) int { return (i*i*j + 7*j*j + i) % 10007 }),
		"counts.mtx":  market(40_000, 20_000, 50),
		"vast.mtx":    vast(5_000_000),
		"ratings.csv": ratings(40_000, 10_000, 25),
		"line.csv":    longLine("a,b,n\n1,2,p\n3,1,q\n4,7,", "x"),
		"line.jsonl":  longLine(`{"a":1,"n":"`, "x"),
		"line.arff":   longLine("@relation r\n@attribute a real\n@attribute n string\n@data\n1,p\n4,", "x"),
		"photo.png":   picture(600, 2000),

		"tall.npz":       byCommand("pca tall.csv -k 10 --model"),
		"wide.npz":       byCommand("pca wide.csv -k 3 --model"),
		"counts.npz":     byCommand("svd counts.mtx -k 20 --model"),
		"scores.csv":     byCommand("transform tall.npz tall.csv -o"),
		"scores.xlsx":    byCommand("pca tall.npy -k 10 --scores"),
		"scores.parquet": byCommand("transform tall.npz tall.csv -o"),
		"scores.arrow":   byCommand("transform tall.npz tall.csv -o"),
		"few.csv":        byCommand("transform wide.npz wide.csv -o"),
		"summary.npz":    byCommand("summarize middle.npy -o"),
		"ratings.npz":    byCommand("concepts ratings.csv --triplets 1,2,3 -k 50 --model"),
		"photo.npz":      byCommand("image compress photo.png -o"),
	}
	maps.Copy(inputs, readerInputs())
	maps.Copy(inputs, sparseInputs())
}

// row is a job. Its outputs have names that start with "out".
type row struct {
	limit   float64 // in MB
	command string
	fails   string // part of the error, if the input is bad
}

var rows = []row{
	{limit: 40, command: "pca tall.csv -k 10 --scores out.csv --model out.npz"},
	{limit: 40, command: "pca tall.csv -k 10 --scores out.npy --vectors out1.csv --covariance out2.csv --loadings out3.csv --rotate varimax"},
	{limit: 40, command: "pca tall.npy -k 10 --scores out.npy"},
	{limit: 36, command: "pca tall.npy -k 10 --solver qr"},
	{limit: 60, command: "pca tall.npy -k 10 --solver dense"},
	{limit: 60, command: "pca tall.npy -k 10 --normalize l2 --solver krylov"},
	{limit: 40, command: "pca tall.npy --choose parallel"},
	{limit: 40, command: "pca middle.npy -k 20 --model out.npz --covariance out.npy"},
	{limit: 40, command: "pca square.npy -k 20 --model out.npz"},
	{limit: 50, command: "pca wide.npy -k 10 --model out.npz --scores out.csv --correlations out1.npy --contributions out2.npy --cos2 out3.npy"},
	{limit: 200, command: "pca wide.csv -k 3 --vectors out.csv"},
	{limit: 100, command: "pca long.npy -k 10 --recall 10 --sample 1000000"},
	{limit: 50, command: "pca bytes.npy -k 5 --na -128 --missing mean"},
	{limit: 50, command: "pca bytes.npy -k 5 --missing mean --real all --model out.npz"},
	{limit: 50, command: "pca gaps.csv -k 5 --missing fit --imputed out.csv"},
	{limit: 50, command: "pca gaps.csv -k 5 --solver krylov"},
	{limit: 50, command: "pca counts.mtx -k 10 --log1p --scores out.npy"},
	{limit: 500, command: "pca vast.mtx -k 2"},
	{limit: 500, command: "svd vast.mtx -k 2"},
	{limit: 140, command: "svd tall.npy -k 10 --approx out.npy"},
	{limit: 60, command: "svd tall.csv -k 5 --u out.csv --v out1.csv --approx out2.csv"},
	{limit: 60, command: "svd middle.npy -k 50 --pinv out.npy"},
	{limit: 60, command: "svd tall.csv --solve scores.csv --solution out.csv"},
	{limit: 60, command: "svd counts.mtx -k 20 --u out.npy --model out.npz"},
	{limit: 40, command: "svd square.npy --full --u out.npy --v out1.npy"},
	{limit: 40, command: "summarize tall.csv -o out.npz"},
	{limit: 40, command: "summarize middle.npy -o out.npz"},
	{limit: 40, command: "summarize summary.npz summary.npz summary.npz summary.npz summary.npz summary.npz -o out.npz"},
	{limit: 40, command: "pca summary.npz summary.npz middle.npy -k 5"},
	{limit: 40, command: "transform tall.npz tall.csv -o out.csv"},
	{limit: 50, command: "transform wide.npz wide.csv -o out.csv"},
	{limit: 50, command: "transform counts.npz counts.mtx -o out.npy"},
	{limit: 40, command: "inverse tall.npz scores.csv -o out.csv"},
	{limit: 50, command: "inverse wide.npz few.csv -o out.npy"},
	{limit: 40, command: "outliers tall.npz tall.csv --training -o out.csv"},
	{limit: 50, command: "outliers wide.npz wide.csv --training"},
	{limit: 40, command: "info wide.npz"},

	{limit: 100, command: "pca sheet.csv -k 10 --scores out.xlsx"},
	{limit: 60, command: "pca tall.csv -k 10 --scores out.parquet"},
	{limit: 60, command: "pca tall.csv -k 10 --scores out.arrow"},
	{limit: 40, command: "pca scores.xlsx -k 2"},
	{limit: 40, command: "pca scores.parquet -k 2"},
	{limit: 40, command: "pca scores.arrow -k 2"},
	{limit: 100, command: "pca line.csv"},
	{limit: 100, command: "pca line.jsonl", fails: "ends too soon"},
	{limit: 100, command: "pca line.arff"},
	{limit: 150, command: "pca tall.csv --transpose -k 3"},

	{limit: 60, command: "pca tall.csv -k 5 --report out.html --plots out"},
	{limit: 60, command: "pca tall.npy -k 10 --shape 20x20 --component-sheet out.png --reconstruction-sheet out1.png"},
	{limit: 400, command: "cur long.npy -k 5 --c out.npy --u out1.npy --r out2.npy"},
	{limit: 260, command: "concepts ratings.csv --triplets 1,2,3 -k 20 --log1p --model out.npz"},
	{limit: 40, command: "similar ratings.npz --like-column i0"},
	{limit: 40, command: "recommend ratings.npz --row u1"},
	{limit: 40, command: "eigen gram.npy -k 10 --vectors out.npy"},
	{limit: 50, command: "autoencoder tall.csv --epochs 1 --scores out.csv --model out.npz"},
	{limit: 50, command: "image compress photo.png -k 20 -o out.npz --compare out.png"},
	{limit: 40, command: "image restore photo.npz -o out.png"},
}
