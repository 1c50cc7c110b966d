package nmf

import "testing"

// GiveUpAfter lowers the iterations after which a fit fails, until the test ends.
func GiveUpAfter(t *testing.T, iterations int) {
	usual := mostIterations
	mostIterations = iterations
	t.Cleanup(func() { mostIterations = usual })
}
