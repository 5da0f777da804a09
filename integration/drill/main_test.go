package main

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestSeedsAreANumberOrARange(t *testing.T) {
	for seeds, want := range map[string][2]uint64{"7": {7, 1}, "1-20": {1, 20}, "3-3": {3, 1}} {
		if first, count, err := (settings{seeds: seeds, parallel: 1, time: time.Minute}).check(); [2]uint64{first, count} != want || err != nil {
			t.Errorf("%q gives %d seeds from %d, %v", seeds, count, first, err)
		}
	}
	for _, seeds := range []string{"", "-1", "1-", "5-4", "1-2-3", "one", "0-18446744073709551615"} {
		if _, _, err := (settings{seeds: seeds, parallel: 1, time: time.Minute}).check(); err == nil {
			t.Errorf("%q was accepted", seeds)
		}
	}
}

func TestARunThatBrokeOffOrHadNoCasesDoesNotPass(t *testing.T) {
	var out strings.Builder
	r, levels := report{out: &out}, make([]level, nodeCount)
	r.add("redis", 1, history{}, errors.New("no server"))
	r.add("redis", 2, history{Before: levels, After: levels}, nil)
	r.print(2)
	for _, want := range []string{"FAIL seed 1 on redis broke off: no server", "FAIL seed 2", "delivery: no case", "0 of 2 seeds passed"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, &out)
		}
	}
}
