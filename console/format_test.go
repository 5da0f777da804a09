package console

import (
	"fmt"
	"testing"
)

func TestNumbersAreWrittenForPeople(t *testing.T) {
	for _, c := range [][2]any{
		{count(999), "999"}, {count(1234567), "1,234,567"}, {count(-123456), "-123,456"},
		{span(0), "–"}, {span(5e-7), "< 1 µs"}, {span(0.0123456), "12.3 ms"}, {span(90), "90 s"}, {span(7200), "2 h"},
		{size(1023), "1,023 B"}, {size(3 << 19), "1.5 MiB"},
		{percent(0, 0), "–"}, {percent(1, 1e6), "0.1%"}, {percent(999_999, 1e6), "99.9%"}, {percent(5, 5), "100%"},
	} {
		if got := fmt.Sprint(c[0]); got != c[1] {
			t.Errorf("got %s, want %s", got, c[1])
		}
	}
}

func TestAPlotEndsAtTheRightAndSkipsWhatWasNotTimed(t *testing.T) {
	p := chart{Unit: inSeconds, Lines: []line{{"a", []float32{1, 3.5, 0, 2}}, {"b", make([]float32, 4)}}}.Plot()
	if want := "M94.9 75h0L96.6 12M100.0 50h0"; p.Top != "4 s" || p.Strokes[0].Path != want || p.Strokes[1].Path != "" {
		t.Errorf("got %+v, want the path %s", p, want)
	}
}
