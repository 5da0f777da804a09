package main

import "fmt"

const tableRow = "%-24s %14s %7s  %-28s %14s %7s %7s %6s%s\n"

func printHeader(tsv bool) {
	if tsv {
		fmt.Println("case\tweft_ops_per_s\tpeer\tpeer_ops_per_s\tratio")
		return
	}
	fmt.Printf(tableRow, "case", "weft", "allocs", "peer", "", "allocs", "ratio", "goal", "")
}

func printRow(c benchCase, r result, tsv bool) {
	if tsv {
		fmt.Printf("%s\t%.0f\t%s\t%.0f\t%.2f\n", c.name, r.weft.perSecond, c.peer, r.peer.perSecond, r.ratio)
		return
	}
	speed := func(t timing) string {
		if c.callers > 1 {
			return fmt.Sprintf("%.0f /s", t.perSecond)
		}
		return fmt.Sprintf("%.1f ns", 1e9/t.perSecond)
	}
	verdict := ""
	if r.ratio < c.goal {
		verdict = "  MISSED"
	}
	fmt.Printf(tableRow, c.name, speed(r.weft), fmt.Sprintf("%.1f", r.weft.allocations),
		c.peer, speed(r.peer), fmt.Sprintf("%.1f", r.peer.allocations), fmt.Sprintf("%.2f", r.ratio), fmt.Sprint(c.goal), verdict)
}
