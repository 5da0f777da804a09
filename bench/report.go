package main

import (
	"fmt"
	"strings"
)

const tableRow = "%-24s %10s %9s %6s %7s  %-28s %10s %9s %6s %7s %7s %5s%s\n"

func printTSVHeader() { fmt.Println("case\tweft_ops_per_s\tpeer\tpeer_ops_per_s\tratio") }

func printTSV(c benchCase, r result) {
	fmt.Printf("%s\t%.0f\t%s\t%.0f\t%.2f\n", c.name, r.weft.perSecond, c.peer, r.peer.perSecond, r.ratio)
}

func printHeader() {
	fmt.Printf(tableRow, "case", "weft", "p99", "MiB", "allocs", "peer", "", "p99", "MiB", "allocs", "ratio", "goal", "")
}

func printRow(c benchCase, r result, f [2]footprint) {
	speed := func(t timing) string {
		if c.callers > 1 || c.spread {
			return scaled(t.perSecond, "/s", "k/s", "M/s")
		}
		return scaled(1e9/t.perSecond, "ns", "µs", "ms")
	}
	p99 := func(f footprint) string {
		if f.P99 == 0 {
			return "-"
		}
		return scaled(float64(f.P99), "ns", "µs", "ms")
	}
	tenths := func(x float64) string { return fmt.Sprintf("%.1f", x) }
	verdict := ""
	if r.ratio < c.goal {
		verdict = "  MISSED"
	}
	fmt.Printf(tableRow, c.name, speed(r.weft), p99(f[0]), tenths(float64(f[0].PeakBytes)/(1<<20)), tenths(r.weft.allocations),
		c.peer, speed(r.peer), p99(f[1]), tenths(float64(f[1].PeakBytes)/(1<<20)), tenths(r.peer.allocations),
		fmt.Sprintf("%.2f", r.ratio), fmt.Sprint(c.goal), verdict)
}

const figureRow = "%-32s %12s %12s %12s%s\n"

func printFigureHeader() {
	fmt.Printf("\n"+figureRow, buildCostName, "weft", handWritten.name, "goal", "")
}

func printFigure(f figure) {
	amount := func(x float64) string { return f.format(x) + " " + f.unit }
	goal, verdict := "-", ""
	if f.goal > 0 {
		goal = amount(f.goal)
		if f.weft > f.goal {
			verdict = "  MISSED"
		}
	}
	fmt.Printf(figureRow, f.name, amount(f.weft), amount(f.peer), goal, verdict)
}

// printFigureTSV puts the unit in the name, since these are not rates. The ratio
// is the peer's cost over weft's, so that more is better in every row.
func printFigureTSV(f figure) {
	fmt.Printf("%s-%s\t%s\t%s\t%s\t%.4f\n", f.name, f.unit, f.format(f.weft), handWritten.name, f.format(f.peer), f.peer/f.weft)
}

func (f figure) format(x float64) string {
	if f.unit == "ms" {
		return fmt.Sprintf("%.2f", x)
	}
	return fmt.Sprintf("%.0f", x)
}

// scaled gives x to three digits, in one of units that rise by thousands.
func scaled(x float64, units ...string) string {
	for ; x >= 999.5 && len(units) > 1; x /= 1000 {
		units = units[1:]
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.3g", x), ".") + " " + units[0]
}
