package cli

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/eckart-go/eckart/format"
)

// columnFlags adds the flags that give columns their roles.
func columnFlags(command *cobra.Command, o *format.Options) {
	columnsFlag(command, &o.ID, "id", "`COLUMNS` to carry as labels: names, positions from 1, ranges (a,b,4-6), patterns (MT-*) or @FILE")
	columnsFlag(command, &o.Columns, "columns", "`COLUMNS` to use as the variables")
	columnsFlag(command, &o.Exclude, "exclude", "`COLUMNS` to leave out")
}

// columnsFlag adds a flag that may be repeated, in which @FILE stands for the lines
// of that file. Without such a file it is a name, as @timestamp often is.
func columnsFlag(command *cobra.Command, specs *[]string, long, usage string) {
	var files []target
	set := func(text string) error {
		name, listed := strings.CutPrefix(text, "@")
		if !listed || !isFile(name) {
			*specs = append(*specs, text)
			return nil
		}
		lines, err := readList(name)
		*specs, files = append(*specs, lines...), append(files, target{"--" + long, name, reads})
		return err
	}
	targets := func(*app) ([]target, error) { return files, nil }
	command.Flags().Var(&fileValue{checkedValue{kind: "COLUMNS", set: set}, targets}, long, usage)
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}

const longestList = 16 << 20

// readList returns the lines of a text file that are not blank.
func readList(name string) (lines []string, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), longestList+1))
	if err != nil {
		return nil, err
	}
	if len(text) > longestList {
		return nil, errors.New("the file is over 16 MB, which is too long for a list of columns")
	}
	for line := range strings.FieldsFuncSeq(string(text), func(c rune) bool { return c == '\n' || c == '\r' }) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return nil, errors.New("the file is empty; give it a column on each line")
	}
	return lines, nil
}
