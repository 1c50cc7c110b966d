package run

import (
	"regexp"
	"sync"
)

// Pattern returns a regular expression that is compiled when it is first needed.
// Most runs need few of them, and every run would wait for them all.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
