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

func TestSideAloneHasAFootprint(t *testing.T) {
	for _, side := range sideNames {
		f, err := webCases()[0].alone(side, plan{span: time.Millisecond, warmUp: 64})
		if err != nil || f.P99 <= 0 || f.PeakBytes == 0 {
			t.Errorf("%s: got %+v, %v", side, f, err)
		}
	}
}

func TestPercentileIsWithinABucket(t *testing.T) {
	var s stopwatch
	for i := range 1000 {
		s.add(time.Duration(i+1) * time.Microsecond)
	}
	if got := s.percentile(99); got < 990*time.Microsecond || got > 1013*time.Microsecond {
		t.Errorf("got %v, want about 990µs", got)
	}
}

// A directive whose syntax changes would otherwise break only the full run.
func TestEverySpecimenGenerates(t *testing.T) {
	w := workshop{t.TempDir()}
	if err := w.setUp(); err != nil {
		t.Fatal(err)
	}
	for _, s := range specimens {
		if err := w.generate(s.program(2)); err != nil {
			t.Errorf("%s: %v", s.name, err)
		}
	}
}

func TestBuildCostIsMeasured(t *testing.T) {
	var figures []figure
	err := buildPlan{[]string{"cache"}, 2, 2}.measure(func(f figure) { figures = append(figures, f) })
	if err != nil || len(figures) != 4 {
		t.Fatalf("got %+v, %v", figures, err)
	}
	if size, peak := figures[0], figures[2]; size.peer <= 0 || size.weft <= size.peer || peak.weft <= 0 {
		t.Errorf("got %+v", figures)
	}
}

func TestCrowdThatWouldNotFitIsProjected(t *testing.T) {
	w := workshop{t.TempDir()}
	if err := w.setUp(); err != nil {
		t.Fatal(err)
	}
	var names []string
	err := buildPlan{crowd: 3}.measureCrowd(w, specimen{"broken", "not Go"}, slope{each: cost{peakBytes: mostPeak}}, func(f figure) { names = append(names, f.name) })
	if err != nil || len(names) == 0 || names[0] != "build-peak-broken-3-projected" {
		t.Errorf("got %v, %v", names, err)
	}
}
