package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/weft/weft/integration/servers"
)

// patience bounds a node's start and its stop.
const patience = time.Minute

// errUnclean is of a node that stopped when it was asked to, but with work left undone.
var errUnclean = errors.New("it reported an error as it stopped")

// A node is one copy of the example, with its own links to the stores.
type node struct {
	number          int
	argv            []string
	data, log       string
	redis, database *servers.Proxy
	banner          atomic.Pointer[banner] // nil while it is down

	process *os.Process
	exited  chan error
}

// A banner is what a node prints when it has started.
type banner struct {
	url       string
	passwords map[string]string
}

// start tries again as a supervisor would, since a node does not start without its stores.
func (n *node) start() error {
	for deadline := time.Now().Add(patience); ; time.Sleep(300 * time.Millisecond) {
		if err := n.launch(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

func (n *node) launch() error {
	log, err := os.OpenFile(n.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(n.argv[0], n.argv[1:]...)
	cmd.Env, cmd.Stderr, cmd.SysProcAttr = []string{}, log, dieWithParent()
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	started, exited := make(chan error), make(chan error, 1)
	go func() {
		runtime.LockOSThread() // to the kernel the parent is this thread
		err := cmd.Start()
		if started <- err; err == nil {
			exited <- cmd.Wait()
		}
	}()
	if err := <-started; err != nil {
		return err
	}
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	b := readBanner(stdout)
	if b == nil {
		return errors.Join(fmt.Errorf("a node did not start; see %s", n.log), <-exited)
	}
	n.process, n.exited = cmd.Process, exited
	n.banner.Store(b)
	return nil
}

func readBanner(stdout io.Reader) *banner {
	b := &banner{passwords: map[string]string{}}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if url, ok := strings.CutPrefix(lines.Text(), "listening on "); ok {
			b.url = url
		} else if account, _, ok := strings.Cut(lines.Text(), " sees "); ok {
			name, password, _ := strings.Cut(strings.TrimSpace(account), ":")
			b.passwords[name] = password
		} else if lines.Text() == "Try:" {
			return b
		}
	}
	return nil
}

// end fails if the node had died by itself, or does not stop cleanly when it is asked to.
func (n *node) end(signal syscall.Signal) error {
	process := n.process
	if process == nil {
		return nil
	}
	n.banner.Store(nil) // its port may soon be another's
	n.process = nil
	defer time.AfterFunc(patience, func() { _ = process.Kill() }).Stop()
	signalErr, exitErr := process.Signal(signal), <-n.exited
	if signalErr == nil && (exitErr == nil || signal == syscall.SIGKILL) {
		return nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](exitErr); ok && signalErr == nil && exit.ExitCode() == 1 {
		return errUnclean
	}
	return fmt.Errorf("a node ended badly: %w; see %s", errors.Join(signalErr, exitErr), n.log)
}
