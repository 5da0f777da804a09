package console

import (
	"fmt"
	"math"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/console/internal/figures"
)

// A chart has lines with a value for each sample, the oldest first.
type chart struct {
	Title string `json:"title"`
	Unit  unit   `json:"unit"`
	Lines []line `json:"lines"`
}

type line struct {
	Name   string    `json:"name"`
	Values []float32 `json:"values"`
}

// chart plots cases of one metric. A gauge ends in its present value, as the figures beside it have it.
func (v *view) chart(title string, u unit, metric, of string, cases ...string) chart {
	c := chart{Title: title, Unit: u}
	for _, kind := range cases {
		series := weft.Series{Metric: metric, Of: of, Case: kind}
		l := line{kind, v.Values(series)}
		if now := v.Readings.Find(series); now.Gauge {
			l.endIn(float64(now.Value))
		}
		c.Lines = append(c.Lines, l)
	}
	return c
}

func (l *line) endIn(value float64) {
	l.Values = append(l.Values[:max(0, len(l.Values)-1)], float32(value))
}

type unit string

const (
	perSecond unit = "per_second"
	inSeconds unit = "seconds" // 0 means that nothing was timed
	inCount   unit = "count"
)

func (u unit) format(value float64) string {
	switch u {
	case inSeconds:
		return span(value).String()
	case perSecond:
		return rounded(value) + "/s"
	default:
		return rounded(value)
	}
}

// A plot is a chart as SVG has it, in a box of 100 by 100.
type plot struct {
	Title, Top string
	Waiting    bool // for the first sample
	Idle       bool // all along
	Strokes    []stroke
}

type stroke struct{ Name, Latest, Path, Area string }

// Plot puts the latest sample at the right edge.
func (c chart) Plot() plot {
	var peak float32
	for _, l := range c.Lines {
		for _, v := range l.Values {
			peak = max(peak, v)
		}
	}
	top := roundUp(float64(peak))
	p := plot{Title: c.Title, Top: c.Unit.format(top), Idle: peak == 0, Waiting: len(c.Lines[0].Values) == 0}
	for _, l := range c.Lines {
		s := stroke{Name: strings.ReplaceAll(l.Name, "_", " ")}
		var path strings.Builder
		x := func(i int) float64 { return 100 - 100*float64(len(l.Values)-1-i)/(figures.Kept-1) }
		joined := false
		for i, v := range l.Values {
			y := 100 - 100*float64(v)/top
			switch {
			case v == 0 && c.Unit == inSeconds:
				joined = false
			case joined:
				fmt.Fprintf(&path, "L%.1f %.0f", x(i), y)
			default:
				fmt.Fprintf(&path, "M%.1f %.0fh0", x(i), y) // so that a lone point shows
				joined = true
			}
		}
		if s.Path = path.String(); len(l.Values) > 0 {
			s.Latest = c.Unit.format(float64(l.Values[len(l.Values)-1]))
			if len(c.Lines) == 1 {
				s.Area = fmt.Sprintf("%sV100H%.1fZ", s.Path, x(0))
			}
		}
		p.Strokes = append(p.Strokes, s)
	}
	return p
}

// roundUp returns a round number for the top of a scale.
func roundUp(peak float64) float64 {
	if peak <= 0 {
		return 1
	}
	power := math.Pow10(int(math.Floor(math.Log10(peak))))
	for _, step := range []float64{1, 2, 3, 4, 5, 6, 8} {
		if peak <= step*power {
			return step * power
		}
	}
	return 10 * power
}
