package cli

import (
	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/matrix"
)

// kFlag adds -k.
func kFlag(command *cobra.Command, k *int, usage string) {
	command.Flags().VarP(countValue(k), "components", "k", usage)
}

func signFlag(command *cobra.Command, sign *matrix.Sign) {
	choiceFlag(command, "sign", "which entry of each vector is made positive (default largest)", func(word string) {
		*sign = map[string]matrix.Sign{"largest": matrix.SignLargest, "first": matrix.SignFirst}[word]
	}, "largest", "first")
}

func tolFlag(command *cobra.Command, tol *float64) {
	command.Flags().Var(fractionValue(tol), "tol", "relative error allowed in each value (default 1e-6; 1e-4 for float32 input)")
}

// engineFlags adds --solver, with the engines of every truncated SVD and some more, and --tol.
func engineFlags(command *cobra.Command, solver *matrix.Solver, tol *float64, more ...string) {
	wordFlag(command, solver, "solver", "the engine (default auto: the fastest that is accurate enough)", append([]string{"auto", "covariance", "qr", "krylov", "dense"}, more...)...)
	tolFlag(command, tol)
}

// solverFlags adds the flags of the engines that pca and svd share.
func solverFlags(command *cobra.Command, solver *matrix.Solver, tol, rankTol *float64) {
	engineFlags(command, solver, tol, "power")
	command.Flags().Var(fractionValue(rankTol), "rank-tol", "count the singular values above F times the largest as the rank")
}

func preprocessFlags(command *cobra.Command, p *matrix.Preprocess) {
	choiceFlag(command, "normalize", "bring each row to length 1 (last), or to a total of 10,000 (first)", func(word string) {
		p.Normalize = map[string]matrix.Norm{"l2": matrix.NormL2, "total": matrix.NormTotal}[word]
	}, "l2", "total", "none")
	command.Flags().BoolVar(&p.Hellinger, "hellinger", false, "replace each count by the root of its share of the row")
	command.Flags().BoolVar(&p.Log1p, "log1p", false, "replace each count x by ln(1 + x)")
	command.Flags().BoolVar(&p.TFIDF, "tfidf", false, "weight each column by its inverse document frequency")
	wordFlag(command, &p.Values, "values", "what values that seem to be logged are: counts, or logged, which skips --normalize total and --log1p", "counts", "logged")
}

// valuesFlag adds --values to a command that applies a model.
func valuesFlag(command *cobra.Command, values *matrix.Values) {
	wordFlag(command, values, "values", "say that the values are what the model takes, though they seem otherwise", "counts", "logged")
}
