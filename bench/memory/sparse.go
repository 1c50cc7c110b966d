//go:build unix

package main

import (
	"bufio"
	"fmt"
)

// sparseInputs are the inputs of the rows below. Held in memory, each would pass its
// rows' limits at ten times its size.
func sparseInputs() map[string]maker {
	return map[string]maker{
		"genes.mtx":  market(20_000, 1000, 50),
		"genes.arff": sparseARFF(20_000, 1000, 50),
		"words.mtx":  zipf(50_000, 100_000),
		"genes.npz":  byCommand("pca genes.mtx -k 10 --log1p --model"),
	}
}

func init() {
	rows = append(rows, []row{
		{limit: 60, command: "pca genes.mtx -k 50 --log1p --scale --scores out.npy"},
		{limit: 60, command: "pca genes.arff -k 50 --report out.html"},
		{limit: 60, command: "svd genes.mtx -k 50 --model out.npz"},
		{limit: 60, command: "summarize genes.mtx --solver covariance -o out.npz"},
		{limit: 80, command: "summarize genes.mtx -o out.npz"},
		{limit: 40, command: "transform genes.npz genes.mtx -o out.npy"},
		{limit: 60, command: "pca counts.mtx -k 5 --tfidf --normalize l2 --model out.npz"},
		{limit: 60, command: "svd counts.mtx --transpose -k 2"},
		{limit: 80, command: "svd words.mtx -k 2"},
	}...)
}

func sparseARFF(rows, cols, each int) maker {
	return written(func(w *bufio.Writer, times int) {
		fmt.Fprintln(w, "@relation r")
		for j := range cols {
			fmt.Fprintf(w, "@attribute x%d real\n", j)
		}
		fmt.Fprintln(w, "@data")
		entries(times*rows, cols, each, func(_, j, count int) {
			switch j / (cols / each) {
			case 0:
				fmt.Fprint(w, "{", j, " ", count)
			case each - 1:
				fmt.Fprint(w, ",", j, " ", count, "}\n")
			default:
				fmt.Fprint(w, ",", j, " ", count)
			}
		})
	})
}

// zipf has a row for each word, the commonest first, so that a few rows have most of the entries.
func zipf(words, documents int) maker {
	return written(func(w *bufio.Writer, times int) {
		gap := func(i int) int { return 1 + i/times }
		stored := 0
		for i := range times * words {
			stored += (documents - i%gap(i) + gap(i) - 1) / gap(i)
		}
		fmt.Fprintf(w, "%s%d %d %d\n", marketHeader, times*words, documents, stored)
		for i := range times * words {
			for j := i % gap(i); j < documents; j += gap(i) {
				fmt.Fprintln(w, i+1, j+1, 1+(i+j)%3)
			}
		}
	})
}
