package team

import (
	"runtime"
	"sync"
	"testing"
)

// Several teams at once have more threads than the machine has cores.
func TestEveryTaskRunsOncePerRound(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	var group sync.WaitGroup
	for _, threads := range []int{2, 3, 16} {
		group.Go(func() {
			team := new(Team)
			defer team.Rest()
			var got, want [MaxSize]int
			for round := range 1000 {
				n := []int{threads, 5, 1, 2}[round/50%4]
				team.Run(n, func(i int) { got[i]++ })
				for i := range n {
					want[i]++
				}
				if got != want {
					t.Errorf("%d threads, round %d: the tasks ran %v times, want %v", threads, round, got, want)
					return
				}
				if round%170 == 0 {
					team.Rest()
				}
			}
		})
	}
	group.Wait()
}
