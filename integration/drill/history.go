package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A history is all that a run saw. Its times count from Origin.
type history struct {
	Origin   time.Time
	Calls    []call
	Faults   []fault       // in the order of their starts
	Calm     time.Duration // when the nodes must have recovered from the last that was planned
	Ticks    []tick
	Sweeps   []section
	Commits  map[string][]section  // by change, one for each time that it was committed
	Audit    map[string][]auditRow // by request id
	Welcomes map[string]int        // by the name of each user who was added
	Before   []level               // by node
	After    []level
}

type span struct{ From, To time.Duration }

func (s span) overlaps(o span) bool { return s.From < o.To && o.From < s.To }

func (s span) String() string { return fmt.Sprintf("%.3fs-%.3fs", s.From.Seconds(), s.To.Seconds()) }

type callKind string

const (
	read   callKind = "read"
	list   callKind = "list"
	rename callKind = "rename"
	submit callKind = "submit"
	hire   callKind = "hire"
	login  callKind = "login"
	sweep  callKind = "sweep"
)

// A call is one request, as its client saw it.
type call struct {
	span
	Kind     callKind
	ID       string
	Node     int
	As       string
	Key      string // a user's id, a notice's title or a client's address
	Status   int    // 0 without an answer
	Version  int    // of the nickname that was written or read
	Rows     []int  // the ids of the users in the answer
	Keyed    bool   // it had an Idempotency-Key
	Replayed bool
	Done     bool // it was refused because a duplicate had taken effect
}

func (c call) ok() bool { return c.Status == http.StatusOK }

func (c call) failed() bool { return c.Status == 0 || c.Status >= http.StatusInternalServerError }

func (c call) wrote() bool { return c.ok() && !c.Replayed && (c.Kind == rename || c.Kind == submit) }

// change names what a write would do, as the database notes it.
func (c call) change() string {
	if c.Kind == rename {
		return fmt.Sprintf("%s:v%d", c.Key, c.Version)
	}
	return c.Key
}

func (c call) String() string {
	return fmt.Sprintf("%s %s (request %s, node %d, %v, status %d)", c.Kind, c.Key, c.ID, c.Node, c.span, c.Status)
}

// An effect is what a fault does, in the terms of the documented bounds.
type effect uint8

const (
	noStore      effect = 1 << iota // the node's requests to its store fail or time out
	storeForgets                    // the store loses writes that it had accepted
	noDatabase                      // the node's statements fail or hang
	noAuditTable                    // no node can write audit records
	abandons                        // its statements fail, but run on in the database
	noNode                          // it does not run
	restarts                        // it loses what it had in memory
	crashes                         // it has no time to stop
)

const everyNode = -1

// A fault is one that happened, from its first step until it had been undone.
type fault struct {
	span
	Name    string
	Node    int
	Effects effect
	Unclean bool // the node reported an error as it stopped
}

func (f fault) String() string {
	if f.Node == everyNode {
		return fmt.Sprint(f.span, " ", f.Name)
	}
	return fmt.Sprintf("%v %s (node %d)", f.span, f.Name, f.Node)
}

// A tick is one that a node won, and when the node began to run it.
type tick struct {
	Node int
	At   time.Duration // when its run began
	Due  time.Duration
}

// A section is the database's record of when it ran a node's statement.
type section struct {
	span
	Node int
}

func (s section) String() string { return fmt.Sprintf("%v on node %d", s.span, s.Node) }

func inOrder(sections []section) []section {
	return slices.SortedFunc(slices.Values(sections), func(a, b section) int { return cmp.Compare(a.From, b.From) })
}

// jobOf is put before the request id of a job's records, which is that of the call that stored the job.
const jobOf = "job of "

type auditRow struct {
	Success bool
	Landed  time.Duration
}

// A level is what an idle node holds.
type level struct{ Goroutines, HeapBytes int }

func (l level) String() string {
	return fmt.Sprintf("%d goroutines and %.1f MiB", l.Goroutines, float64(l.HeapBytes)/(1<<20))
}

// during returns the faults with any of the effects that touched a node in a span,
// each taken to last until the nodes must have recovered from it.
func (h history) during(s span, node int, effects effect) (faults []fault) {
	for _, f := range h.Faults {
		touched := node == everyNode || f.Node == everyNode || f.Node == node
		if touched && f.Effects&effects != 0 && s.overlaps(span{f.From, f.To + recovery}) {
			faults = append(faults, f)
		}
	}
	return faults
}

func (h history) touched(s span, node int, effects effect) bool {
	return h.during(s, node, effects) != nil
}

// untilHeard extends a span until the store must have heard what the node had to tell it then.
func (h history) untilHeard(s span, node int) span {
	for _, f := range h.Faults {
		if (f.Node == node || f.Node == everyNode) && f.Effects&noStore != 0 && f.From < s.To {
			s.To = max(s.To, f.To+recovery)
		}
	}
	return s
}

// deliveredBy returns when another node must have delivered a write's receipt, for which it needs
// more than the database. The writer's own faults give no more time, unless one may have held its commit back.
func (h history) deliveredBy(w call, needs effect) time.Duration {
	from := w.To
	for _, f := range h.Faults {
		heldCommit := f.Effects&noDatabase != 0 && w.failed() && f.From < w.To
		heldOthers := f.Node != w.Node && f.Effects&(needs|noNode|noDatabase) != 0 && f.From < from+takeover
		if heldCommit || heldOthers {
			from = max(from, f.To)
		}
	}
	return from + takeover
}

func (h history) successes(c call) []auditRow {
	return slices.DeleteFunc(slices.Clone(h.Audit[c.ID]), func(r auditRow) bool { return !r.Success })
}

// byKey groups the calls of one kind.
func (h history) byKey(kind callKind) map[string][]call {
	groups := map[string][]call{}
	for _, c := range h.Calls {
		if c.Kind == kind {
			groups[c.Key] = append(groups[c.Key], c)
		}
	}
	return groups
}

// byChange groups the writes.
func (h history) byChange() map[string][]call {
	groups := h.byKey(submit)
	for _, c := range h.Calls {
		if c.Kind == rename {
			groups[c.change()] = []call{c}
		}
	}
	return groups
}

func extent(calls []call) span {
	s := calls[0].span
	for _, c := range calls {
		s = span{min(s.From, c.From), max(s.To, c.To)}
	}
	return s
}

func (h history) save(dir string) error {
	text, err := json.Marshal(h)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "history.json"), text, 0o600)
}
