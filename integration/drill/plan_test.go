package main

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

func TestALongRunHasEveryHazardAndSparesOneNode(t *testing.T) {
	for seed := range uint64(maxSeeds) {
		l, dealt, outlasting := settings{}.layout(seed), map[string]bool{}, 0
		for _, e := range plan(l, seed, wholeDeck) {
			for _, s := range e {
				if dealt[s.name] = true; s.hold > dedupeLease {
					outlasting++
				}
				if s.effects&restarts != 0 && s.node == survivor(seed) {
					t.Fatalf("seed %d restarts node %d", seed, s.node)
				}
			}
		}
		if slices.ContainsFunc(l.hazards, func(h hazard) bool { return !dealt[h.name] }) || outlasting < len(l.long) {
			t.Fatalf("seed %d has %d long faults, and %q", seed, outlasting, slices.Sorted(maps.Keys(dealt)))
		}
	}
}

func TestTheSeedFixesThePlan(t *testing.T) {
	one, same, other := fmt.Sprint(plan(layouts[0], 7, wholeDeck)), fmt.Sprint(plan(layouts[0], 7, wholeDeck)), fmt.Sprint(plan(layouts[0], 10, wholeDeck))
	if one != same || one == other {
		t.Errorf("seed 7 gives\n%s\nand then\n%s\nand seed 10 gives\n%s", one, same, other)
	}
}
