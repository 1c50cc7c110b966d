package cli

import "testing"

func TestOptionsBecomeFlags(t *testing.T) {
	for text, want := range map[string]string{
		"Options.K: too large (see Options.RankTol)":   "-k: too large (see --rank-tol)",
		"give Options.PSNR, Options.ID or Options.NA.": "give --psnr, --id or --na.",
		"use Options.SkipFooter 1 or Options.TFIDF":    "use --skip-footer 1 or --tfidf",
		// What the user wrote stays as it is.
		`column "a \" Options.Scale" has Options.Scale`:   `column "a \" Options.Scale" has --scale`,
		"Options.Old.csv and d/Options.K and MyOptions.K": "Options.Old.csv and d/Options.K and MyOptions.K",
	} {
		if got := withFlags(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
