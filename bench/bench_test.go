package main

import (
	"testing"
	"time"
)

// Each side checks its own results, so this keeps the cases honest without
// judging their speed.
func TestEveryCaseRuns(t *testing.T) {
	for _, c := range cases() {
		t.Run(c.name, func(t *testing.T) {
			r, err := c.measure(plan{rounds: 1, span: time.Millisecond, warmUp: 64})
			if err != nil || r.weft.perSecond <= 0 || r.peer.perSecond <= 0 {
				t.Fatalf("got %+v, %v", r, err)
			}
		})
	}
}
