package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestHelpListsEachFlagOnceInShortSections(t *testing.T) {
	var check func(*cobra.Command)
	check = func(command *cobra.Command) {
		var text strings.Builder
		command.SetOut(&text)
		if err := usage(command); err != nil {
			t.Fatal(err)
		}
		var listed []string
		for section := range strings.SplitSeq(text.String(), "\n\n") {
			before := len(listed)
			for line := range strings.Lines(section) {
				if len(line) > 8 && line[6:8] == "--" {
					listed = append(listed, strings.Fields(line[8:])[0])
				}
			}
			if n := len(listed) - before; n > 20 {
				t.Errorf("%s lists %d flags in one section:\n%s", command.CommandPath(), n, section)
			}
		}
		var want []string
		command.Flags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				want = append(want, f.Name)
			}
		})
		slices.Sort(listed)
		if slices.Sort(want); !slices.Equal(listed, want) {
			t.Errorf("%s lists %v, and has %v", command.CommandPath(), listed, want)
		}
		for _, sub := range command.Commands() {
			check(sub)
		}
	}
	check((&app{}).rootCommand())
}
