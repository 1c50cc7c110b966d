//go:build unix

package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
)

func init() {
	rows = append(rows, []row{
		{limit: 50, command: "pca cohort.vcf -k 2 --scores out.csv --model out.npz"},
		{limit: 50, command: "pca cohort.vcf -k 2 --report out.html"},
		{limit: 50, command: "transform cohort.npz cohort.vcf -o out.csv"},
	}...)
}

// cohort is a VCF of three populations.
func cohort(samples, variants int) maker {
	return written(func(w *bufio.Writer, times int) {
		random := rand.New(rand.NewPCG(1, 2))
		fmt.Fprint(w, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT")
		for i := range times * samples {
			fmt.Fprint(w, "\ts", i)
		}
		for j := range variants {
			fmt.Fprintf(w, "\n1\t%d\trs%d\tA\tG\t.\t.\t.\tGT", j+1, j)
			frequencies := [3]float64{random.Float64(), random.Float64(), random.Float64()}
			for i := range times * samples {
				p := frequencies[i%3]
				_, _ = w.WriteString([]string{"\t0/0", "\t0/1", "\t1/1"}[int(random.Float64()+p)+int(random.Float64()+p)])
			}
		}
	})
}
