package integration

import (
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

var fresh = flag.Bool("fresh", false, "follow the tutorials from an empty folder, with their own go mod commands")

const tutorial = "docs/tutorial.md"

// tutorials are the pages that a reader follows in order, each in a module of its own.
var tutorials = []string{tutorial, "README.zh-CN.md"}

func TestTutorialsPrintWhatTheyShow(t *testing.T) {
	t.Parallel()
	for _, page := range tutorials {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			r := newReader(t)
			for _, s := range steps(t, page) {
				r.follow(s)
			}
			r.stopNodes()
			r.run("go", "vet", "./...")
			r.run("go", "tool", "weft", "vet", "./...")
		})
	}
}

// A step is a file to write, an edit to make, or a listing of a terminal.
type step struct{ file, edit, text string }

// The groups are a file to write, a file to edit, and the text, which may be hidden in the comment.
var stepPattern = regexp.MustCompile("(?ms)^(?:<!-- file: (\\S+)(?: -->\n+```go)?|<!-- edit: (\\S+) -->\n+```diff|```console)\n(.*?)^(?:```|-->)")

func steps(t *testing.T, page string) (all []step) {
	text := read(t, checkout, page)
	if _, err := parsePage(text); err != nil {
		t.Fatalf("%s: %v", page, err)
	}
	for _, m := range stepPattern.FindAllStringSubmatch(text, -1) {
		all = append(all, step{file: m[1], edit: m[2], text: m[3]})
	}
	return all
}

// A reader does what a tutorial says.
type reader struct {
	*workspace
	addresses *strings.Replacer // from the page's to free ones
	nodes     []*exec.Cmd
	log       *os.File // what all nodes have printed since the last were stopped
}

func newReader(t *testing.T) *reader {
	var w *workspace
	if *fresh {
		w = newWorkspace(t)
	} else {
		w = newManualModule(t) // whose versions the build cache knows
	}
	w.setenv("WEFT="+abs(t, checkout), "no_proxy=127.0.0.1")
	var pairs []string
	for _, shown := range []string{"127.0.0.1:8080", "127.0.0.1:8081"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close() // not before both are chosen
		pairs = append(pairs, shown, listener.Addr().String())
	}
	log, err := os.OpenFile(filepath.Join(t.TempDir(), "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	must(t, err)
	t.Cleanup(func() { log.Close() })
	return &reader{workspace: w, addresses: strings.NewReplacer(pairs...), log: log}
}

func (r *reader) follow(s step) {
	text := r.addresses.Replace(s.text)
	switch {
	case s.file != "":
		r.stopNodes()
		r.writeBlock(block{s.file, text}, publicPackages(r.t))
	case s.edit != "":
		r.stopNodes()
		r.apply(s.edit, text)
	case !strings.HasPrefix(text, "$ "):
		r.awaitLog(text)
	default:
		for _, entry := range strings.Split("\n"+text, "\n$ ")[1:] {
			command, want, _ := strings.Cut(entry, "\n")
			r.enter(command, want)
		}
	}
}

func (r *reader) apply(file, diff string) {
	var before, after strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	source := read(r.t, r.dir, file)
	if n := strings.Count(source, before.String()); n != 1 {
		r.t.Fatalf("this edit fits %d places in %s, want 1:\n%s", n, file, diff)
	}
	r.write(file, strings.Replace(source, before.String(), after.String(), 1))
}

func (r *reader) enter(command, want string) {
	switch {
	case strings.HasPrefix(command, "go mod "):
		if *fresh {
			r.run("sh", "-c", command)
		}
	case strings.Contains(command, "./shop"):
		node := r.command("sh", "-c", "exec env "+command)
		node.Stdout, node.Stderr = r.log, r.log
		must(r.t, node.Start())
		r.nodes = append(r.nodes, node)
		r.awaitLog(want)
	default:
		// curl shows its progress unless it writes to a terminal.
		got := r.run("sh", "-c", `curl() { command curl -sS "$@"; }; `+command)
		r.t.Logf("$ %s\n%s", command, got)
		if steady(got) != steady(want) {
			r.t.Errorf("%s prints\n%s\nbut the page shows\n%s", command, got, want)
		}
	}
}

func (r *reader) awaitLog(want string) {
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		got := read(r.t, r.log.Name())
		if strings.Contains(steady(got), steady(want)) {
			return
		}
		if time.Now().After(deadline) {
			r.t.Fatalf("the nodes have printed\n%s\nbut the page shows\n%s", got, want)
		}
	}
}

// stopNodes presses Ctrl-C in each node's terminal.
func (r *reader) stopNodes() {
	if len(r.nodes) == 0 {
		return
	}
	for _, node := range r.nodes {
		must(r.t, node.Process.Signal(os.Interrupt))
		if err := node.Wait(); err != nil {
			r.t.Errorf("%s: %v", node, err)
		}
	}
	r.t.Logf("the nodes have printed\n%s", read(r.t, r.log.Name()))
	must(r.t, r.log.Truncate(0))
	r.nodes = nil
}

var varying = regexp.MustCompile(`(?m)^\d{4}/\d\d/\d\d [\d:]{8}|"requestId":"[^"]*"|\t([\d.]+s|\(cached\))$`)

// steady returns output without the times and ids that differ in each run.
func steady(output string) string { return varying.ReplaceAllString(strings.TrimSpace(output), "…") }
