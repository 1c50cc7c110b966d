package cli

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

var (
	suggestion = regexp.MustCompile(`, use (-[^;\n]*)`)
	shellWord  = regexp.MustCompile(`'([^']*)'|(\S+)`)
)

// wantStop runs eckart, and wants it to stop with so many readings. It then runs
// the command with the flags of each, which must work at the first try. The
// output of the stop is left for the script to check.
func wantStop(ts *testscript.TestScript, _ bool, args []string) {
	stop := append([]string{"1"}, args[1:]...)
	wantExit(ts, false, stop)
	readings := suggestion.FindAllStringSubmatch(ts.ReadFile("stderr"), -1)
	if strconv.Itoa(len(readings)) != args[0] {
		ts.Fatalf("the stop gives %d readings, want %s", len(readings), args[0])
	}
	for _, reading := range readings {
		again := append([]string{"0"}, args[1:]...)
		for _, word := range shellWord.FindAllStringSubmatch(strings.TrimSpace(reading[1]), -1) {
			again = append(again, word[1]+word[2])
		}
		wantExit(ts, false, again)
	}
	wantExit(ts, false, stop)
}
