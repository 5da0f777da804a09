//go:build unix

package jobs

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"
)

func TestNoTickRunsTwiceWhileNodesFreezeAndDie(t *testing.T) {
	onEachStore(t, []string{"cron", "rate", "delay"}, func(t *testing.T, s store, timing string) {
		f := &fleet{t: t, traps: t.TempDir(), batch: 8}
		if timing == "cron" {
			f.batch = 2
		}
		for _, behind := range []time.Duration{-7 * time.Minute, 0, 4 * time.Minute} {
			f.start(nodeConfig{s.address, timing, behind, f.traps})
		}
		eventually(t, "all nodes are ready", func() bool { return f.seen().ready == len(f.nodes) })
		f.carriesOn("all run")

		frozen := f.trap(syscall.SIGSTOP)
		f.carriesOn("one is frozen")
		must(t, frozen.Process.Signal(syscall.SIGCONT))
		f.carriesOn("it has thawed")

		killed := f.trap(syscall.SIGKILL)
		f.carriesOn("one is killed")

		// The last to stay is the one that was frozen, unless it has been killed.
		others := slices.DeleteFunc(slices.Clone(f.nodes), func(n *node) bool { return n == killed || n == frozen })
		must(t, others[0].leave())
		f.carriesOn("one is left")

		var claims []time.Time
		for _, r := range f.seen().runs {
			claims = append(claims, r.claimed)
		}
		slices.SortFunc(claims, time.Time.Compare)
		for j, later := range claims {
			for i, earlier := range claims[:j] {
				if tooClose(timing, earlier, later, time.Duration(j-i-1)) {
					t.Fatalf("runs %d and %d are too close to have had a tick each: %v", i, j, claims[i:j+1])
				}
			}
		}
	})
}

// tooClose reports whether two claims, and the given number between them, cannot
// each be for a tick of its own. A claim is for the last tick before it.
func tooClose(timing string, earlier, later time.Time, between time.Duration) bool {
	switch timing {
	case "cron":
		return earlier.Unix() == later.Unix()
	case "rate":
		return later.Sub(earlier) <= between*Period
	default:
		return later.Sub(earlier) < Period
	}
}

type fleet struct {
	t     *testing.T
	traps string
	batch int // how many runs show that the job carries on
	nodes []*node

	mu     sync.Mutex
	output output
}

type output struct {
	ready int
	runs  []run
}

type run struct {
	node    *node
	claimed time.Time
	signal  syscall.Signal
}

type node struct {
	*exec.Cmd
	input io.Closer
	wait  func() error
}

func (n *node) leave() error {
	n.input.Close()
	return n.wait()
}

func (f *fleet) start(c nodeConfig) {
	t := f.t
	config, err := json.Marshal(c)
	must(t, err)
	n := &node{Cmd: exec.CommandContext(t.Context(), os.Args[0])}
	n.Env, n.Stderr = append(os.Environ(), nodeEnv+"="+string(config), "GORACE=atexit_sleep_ms=0 halt_on_error=1"), t.Output()
	n.input, err = n.StdinPipe()
	must(t, err)
	lines, err := n.StdoutPipe()
	must(t, err)
	must(t, n.Start())
	var reading sync.WaitGroup
	reading.Go(func() { f.read(n, lines) })
	n.wait = sync.OnceValue(func() error {
		reading.Wait()
		return n.Wait()
	})
	t.Cleanup(func() {
		if _ = n.wait(); n.ProcessState.ExitCode() > 0 { // the test's end has killed it, if nothing else has
			t.Errorf("a node ended with %v", n.ProcessState)
		}
	})
	f.nodes = append(f.nodes, n)
}

func (f *fleet) read(n *node, lines io.Reader) {
	for scanner := bufio.NewScanner(lines); scanner.Scan(); {
		var micros int64
		var signal syscall.Signal
		f.mu.Lock()
		if scanner.Text() == "ready" {
			f.output.ready++
		} else if _, err := fmt.Sscan(scanner.Text(), &micros, &signal); err != nil {
			f.t.Errorf("a node printed %q", scanner.Text())
		} else {
			f.output.runs = append(f.output.runs, run{n, time.UnixMicro(micros), signal})
		}
		f.mu.Unlock()
	}
}

func (f *fleet) seen() output {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.output
}

func (f *fleet) carriesOn(while string) {
	f.t.Helper()
	want := len(f.seen().runs) + f.batch
	eventually(f.t, "the job carries on while "+while, func() bool { return len(f.seen().runs) >= want })
}

// trap has the signal hit the node that next runs the job, in mid-run, and returns that node.
func (f *fleet) trap(signal syscall.Signal) *node {
	must(f.t, os.WriteFile(trapFile(f.traps, signal), nil, 0o600))
	find := func() int { return slices.IndexFunc(f.seen().runs, func(r run) bool { return r.signal == signal }) }
	eventually(f.t, "a run is trapped", func() bool { return find() >= 0 })
	return f.seen().runs[find()].node
}
