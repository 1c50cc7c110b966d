package par

import (
	"errors"
	"strings"
	"testing"
)

func TestAPanicOfAHelperReachesTheCallerWithItsStack(t *testing.T) {
	reached := make(chan struct{})
	err := Catch(func() {
		Do(2, 2, func(worker, _ int) {
			if worker == 0 {
				<-reached
				return
			}
			defer close(reached)
			explode()
		})
	})
	p, ok := errors.AsType[*Panic](err)
	if !ok || p.Cause != "bang" || !strings.Contains(string(p.Stack), "explode") {
		t.Fatalf("got %v", err)
	}
}

func explode() { panic("bang") }
