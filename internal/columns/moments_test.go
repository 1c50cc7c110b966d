package columns

import (
	"strings"
	"testing"
)

func TestChronological(t *testing.T) {
	for text, want := range map[string]bool{
		"when 2025-03-03T06:00 2025-03-03T06:01 2025-03-03T06:02 2025-03-03T07:00 2025-03-04T01:00 2025-04-01T00:00": true,
		"when 30/11/2004 31/12/2004 01/01/2005 15/01/2005 02/02/2005 01/03/2005":                                     true,
		"when 11/30/2004 12/01/2004 12/31/2004 01/01/2005 NA 01/15/2005 02/02/2005":                                  true,
		"cycle 9.5 9 8 7 6.25 6":             true,
		"id 1 2 3 4 5 6 7":                   false,
		"year 2007 2007 2008 2008 2009 2009": false,
		"date 1970-05-01 1988-01-09 1961-12-30 1999-02-11 1975-07-04 1990-03-21": false,
	} {
		if words := strings.Fields(text); Chronological(words[0], words[1:]) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}
