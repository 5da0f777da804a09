package figures_test

import (
	"fmt"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/console/internal/figures"
)

func TestSamplesAreLinedUpByTheirLatest(t *testing.T) {
	calls, p99 := weft.Series{Metric: figures.Traffic, Case: "calls"}, weft.Series{Metric: figures.Traffic, Case: "p99"}
	young := figures.Figures{Length: 2, Samples: []figures.Samples{{Series: calls, Values: []float32{1, 2}}, {Series: p99, Values: []float32{9, 1}}}}
	young.Add(figures.Figures{Length: 4, Samples: []figures.Samples{{Series: calls, Values: []float32{10, 20, 30}}, {Series: p99, Values: []float32{5, 5, 5}}}})
	if got, want := fmt.Sprint(young.Values(calls), young.Values(p99)), "[0 10 21 32] [0 5 9 5]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
