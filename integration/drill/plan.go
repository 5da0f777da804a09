package main

import (
	"math/rand/v2"
	"slices"
	"time"
)

const (
	wholeDeck = 4 * time.Minute // enough to deal every card
	quiet     = recovery + time.Second/2
	short     = time.Second                 // the least that a fault lasts
	long      = dedupeLease + 2*time.Second // the least that a long one does
	spread    = 2500 * time.Millisecond     // by which either may last longer
	lead      = 2 * time.Second             // for work to get under way before its fault
	slowTime  = lead + lockLease + short    // of a slow sweep, which outlasts its lease even from its fault's start
)

// A step is a planned fault. Its time counts from the start of its episode.
type step struct {
	hazard
	node        int
	after, hold time.Duration
}

// An episode is faults that overlap.
type episode []step

func (e episode) length() (d time.Duration) {
	for _, s := range e {
		d = max(d, s.after+s.hold)
	}
	return d
}

// survivor is the node that is never restarted, so that what it leaks adds up.
func survivor(seed uint64) int { return int(seed % nodeCount) }

// plan returns the opening that every run has, and then one shuffled deck after another.
func plan(l layout, seed uint64, length time.Duration) (episodes []episode) {
	d := dealer{rand.New(rand.NewPCG(seed, 0)), l, survivor(seed)}
	cards := []episode{
		// The node and its disk are lost while its records wait, and it cannot start until the database has.
		{{auditLocked, 0, 0, lead + short}, {databaseDown, 0, lead, 2 * short}, {wiped, d.victim(wiped), lead + short, short}},
		{{l.opening, 0, 0, short}},
	}
	for ; length > 0; cards = cards[1:] {
		if len(cards) == 0 {
			cards = d.deck()
		}
		episodes, length = append(episodes, cards[0]), length-cards[0].length()-quiet
	}
	return episodes
}

type dealer struct {
	*rand.Rand
	layout
	survivor int
}

// deck has each hazard for a short time, and some for longer than any lease.
func (d dealer) deck() []episode {
	cards := []episode{{{slowSweep, d.victim(slowSweep), 0, slowTime}}}
	for _, h := range d.hazards {
		cards = append(cards, d.card(h, short))
	}
	for _, choice := range d.long {
		cards = append(cards, d.card(d.pick(choice...), long))
	}
	d.Shuffle(len(cards), func(i, j int) { cards[i], cards[j] = cards[j], cards[i] })
	return cards
}

// card gives a fault that can cost a lock a holder to take it from, and one in three a second fault.
func (d dealer) card(h hazard, least time.Duration) (e episode) {
	first := step{h, d.victim(h), 0, least + d.upTo(spread)}
	if least == long || h.effects&(crashes|storeForgets) != 0 {
		e, first.after = episode{{slowSweep, first.node, 0, slowTime}}, lead
	}
	if d.IntN(3) == 0 {
		other := d.pick(slices.DeleteFunc(slices.Clone(d.hazards), func(o hazard) bool { return o.part == h.part })...)
		second := step{other, d.victim(other), first.after + d.upTo(first.hold), short + d.upTo(spread)}
		if d.IntN(2) == 0 && first.node != d.survivor {
			second.node = first.node
		}
		e = append(e, second)
	}
	return append(e, first)
}

func (d dealer) victim(h hazard) int {
	if h.effects&restarts != 0 {
		return (d.survivor + 1 + d.IntN(nodeCount-1)) % nodeCount
	}
	return d.IntN(nodeCount)
}

func (d dealer) pick(from ...hazard) hazard { return from[d.IntN(len(from))] }

func (d dealer) upTo(most time.Duration) time.Duration { return time.Duration(d.Int64N(int64(most))) }
