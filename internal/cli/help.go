package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The titles of the flags that no topic names.
const (
	mainFlags    = "Flags"
	outputFlags  = "Outputs"
	readingFlags = "Reading the input"
)

// topics are the sections of a long help text, in their order. A flag that none
// names is an output if it writes a file, and otherwise one of the main flags.
var topics = []struct{ title, flags string }{
	{mainFlags, ""},
	{outputFlags, "layout"},
	{"Figures", "report plots plot-format color marker component-sheet reconstruction-sheet shape"},
	{"Explaining the result", "loadings correlations contributions cos2 rotate supplementary supplementary-categories supplementary-rows row-contributions row-cos2"},
	{"Preparing the values", "normalize hellinger log1p tfidf raw-counts vst clr pseudocount top-variable variable-by clip values"},
	{"Single cells", "recipe min-genes max-genes max-mito min-cells"},
	{"Genotypes", "maf all-chromosomes no-scale"},
	{"Search indexes", "unit-output recall metric sample align quantize"},
	{"Covariance matrices", "matrix observations"},
	{"Training", "epochs batch learning-rate validation patience"},
	{"Solver and conventions", "solver tol rank-tol sign ddof start max-steps iterations trace"},
	{"Choosing columns and rows", "id columns exclude weights metadata metadata-key transpose triplets repeats"},
	{readingFlags, ""},
}

// The annotations of the flags that say how to read, and of those that name a file to write.
const (
	inputGroup  = "input"
	outputGroup = "output"
)

// fewFlags is the most flags of its own that a command lists in one section.
const fewFlags = 10

// addGroup adds commands that help lists under one title.
func addGroup(parent *cobra.Command, title string, commands ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
	}
	parent.AddCommand(commands...)
}

func init() { cobra.EnableCommandSorting = false }

// usage prints a command's help, with its commands and its flags in sections.
func usage(command *cobra.Command) error {
	var text strings.Builder
	section := func(title, body string) {
		if body != "" {
			fmt.Fprintf(&text, "\n%s:\n%s\n", title, strings.TrimRight(body, "\n"))
		}
	}
	line := command.UseLine()
	if command.HasAvailableSubCommands() {
		line = command.CommandPath() + " COMMAND"
	}
	fmt.Fprintf(&text, "Usage:\n  %s\n", line)
	section("Examples", command.Example)
	for _, group := range command.Groups() {
		section(group.Title, commandList(command, group.ID))
	}
	section(map[bool]string{true: "Commands", false: "Other commands"}[command.Groups() == nil], commandList(command, ""))
	flags := flagsByTopic(command)
	for _, topic := range topics {
		section(topic.title, flagList(flags[topic.title]))
	}
	var inherited []*pflag.Flag
	command.InheritedFlags().VisitAll(func(f *pflag.Flag) { inherited = append(inherited, f) })
	section("Flags of every command", flagList(inherited))
	_, err := fmt.Fprint(command.OutOrStderr(), text.String())
	return err
}

func commandList(parent *cobra.Command, group string) string {
	var list strings.Builder
	for _, sub := range parent.Commands() {
		if sub.IsAvailableCommand() && sub.GroupID == group {
			fmt.Fprintf(&list, "  %-12s %s\n", sub.Name(), sub.Short)
		}
	}
	return list.String()
}

// flagsByTopic sorts a command's own flags by the titles of their sections.
func flagsByTopic(command *cobra.Command) map[string][]*pflag.Flag {
	var own, reading []*pflag.Flag
	local := command.LocalFlags()
	command.Flags().SortFlags = false
	command.Flags().VisitAll(func(f *pflag.Flag) {
		if _, reads := f.Annotations[inputGroup]; reads {
			reading = append(reading, f)
		} else if local.Lookup(f.Name) != nil && !f.Hidden && (f.Name != "help" || !command.HasParent()) {
			own = append(own, f)
		}
	})
	sections := map[string][]*pflag.Flag{}
	for _, f := range own {
		title := mainFlags
		if len(own) > fewFlags {
			title = cmp.Or(topicOf(f), map[bool]string{true: outputFlags}[f.Annotations[outputGroup] != nil], title)
		}
		sections[title] = append(sections[title], f)
	}
	for _, f := range reading {
		title := cmp.Or(topicOf(f), readingFlags)
		sections[title] = append(sections[title], f)
	}
	return sections
}

// topicOf returns the title of the topic that names a flag, or "".
func topicOf(f *pflag.Flag) string {
	for _, topic := range topics {
		if slices.Contains(strings.Fields(topic.flags), f.Name) {
			return topic.title
		}
	}
	return ""
}

// flagList lays flags out in two columns. A long list of choices gets a line of
// its own, so that it does not push every description to the right.
func flagList(flags []*pflag.Flag) string {
	const column = 28
	var list strings.Builder
	for _, f := range flags {
		kind, text := pflag.UnquoteUsage(f)
		head := "      --" + f.Name + " " + kind
		if f.Shorthand != "" {
			head = "  -" + f.Shorthand + ", " + head[6:]
		}
		if len(head) >= column {
			head += "\n" + strings.Repeat(" ", column)
		}
		fmt.Fprintf(&list, "%-*s%s\n", column, head, text)
	}
	return list.String()
}
