package oracle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Few keys make callers meet often.
const (
	rowCount   = 4
	viewCount  = 4
	roundCount = 12
	maxDepth   = 2
)

// A program is all that one seed decides.
type program struct {
	views  []script
	rounds []round
	// ending has each read by the callers whom most guards admit, so that each
	// cached method gets hits.
	ending []request
}

// A round is a request that may write, and then requests that read.
type round struct {
	writer  request
	readers []request
}

type request struct {
	caller caller
	tenant string
	node   int
	script script
	// fault happens at the start of the request's nth load, if it gets that far.
	fault fault
	nth   int
}

// A fault strikes one request only. The oracle runs without it.
type fault string

const (
	noFault   fault = ""
	cancelled fault = "cancel"
	panicked  fault = "panic"
	outage    fault = "outage"
)

func (r request) String() string {
	return fmt.Sprintf("%s@%s: %v", r.caller.name, r.tenant, r.script)
}

// A generator makes steps for one place in a program.
type generator struct {
	*rand.Rand
	kinds     []kind
	views     []script
	firstView int // a view calls only later ones, so that it ends
	depth     int
	mayWrite  bool
}

func newProgram(seed uint64) program {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0)), kinds: kinds, views: make([]script, viewCount)}
	for id := viewCount - 1; id >= 0; id-- {
		inView := g
		inView.firstView = id + 1
		g.views[id] = inView.script(3)
	}
	p := program{views: g.views}
	// Reads come back in later rounds, where they find what a write should have evicted.
	var reads []script
	for _, k := range kinds {
		if (k.class == readsDoc || k.class == readsView) && enabled(k.name) {
			reads = append(reads, script{k.make(g)})
		}
	}
	for range 3 {
		reads = append(reads, script{g.step(readsView)}, script{g.step(nests)})
	}
	usualTenant := pick(g, tenants)
	for range roundCount {
		p.rounds = append(p.rounds, g.round(reads, usualTenant))
	}
	ann, amy := callers[0], callers[1]
	for _, read := range reads {
		for i, c := range []caller{ann, ann, amy} {
			p.ending = append(p.ending, request{caller: c, tenant: usualTenant, node: i, script: read})
		}
	}
	return p
}

func (g generator) round(reads []script, usualTenant string) round {
	newRequest := func(sc script) request {
		r := request{caller: pick(g, callers), tenant: usualTenant, node: g.IntN(2), script: sc, nth: 1 + g.IntN(2)}
		if g.IntN(5) == 0 {
			r.tenant = pick(g, tenants)
		}
		if r.caller.who == nil {
			r.tenant = ""
		}
		return r
	}
	writing := g
	writing.mayWrite = true
	sc := append(script{writing.step(writes, nests)}, writing.inner()...)
	if g.IntN(8) == 0 && enabled("schedule") {
		sc = script{wrap("Job", asJob, sc)}
	}
	r := round{writer: newRequest(sc)}
	for range 2 {
		read := pick(g, reads)
		for range 2 + g.IntN(3) {
			r.readers = append(r.readers, newRequest(read))
		}
	}
	if f := pick(g, []fault{noFault, noFault, cancelled, cancelled, panicked, outage}); enabled(string(f)) {
		r.readers[0].fault = f
	}
	return r
}

func (g generator) script(maxSteps int) (sc script) {
	for range 1 + g.IntN(maxSteps) {
		sc = append(sc, g.step(plain, readsDoc, readsView, nests, writes))
	}
	return sc
}

func (g generator) inner() script {
	g.depth++
	return g.script(2)
}

// step picks, by weight, a kind that is in one of the classes and may appear here.
func (g generator) step(classes ...class) step {
	barred := map[class]bool{readsView: g.firstView == viewCount, nests: g.depth >= maxDepth, writes: !g.mayWrite}
	var choices []kind
	for _, k := range g.kinds {
		if slices.Contains(classes, k.class) && !barred[k.class] && enabled(k.name) {
			choices = append(choices, slices.Repeat([]kind{k}, k.weight)...)
		}
	}
	return pick(g, choices).make(g)
}

// target picks an id for a cached method, and returns the rows behind it.
func (g generator) target(method string) (id int, rows []int) {
	if strings.Contains(method, "View") {
		id = g.firstView + g.IntN(viewCount-g.firstView)
		return id, g.views[id].rows()
	}
	id = g.IntN(rowCount)
	return id, []int{id}
}

func pick[S ~[]T, T any](g generator, from S) T { return from[g.IntN(len(from))] }
