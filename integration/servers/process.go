// Package servers starts throw-away servers for tests and benchmarks, from the
// machine's own binaries, on loopback and in temporary folders. On Linux they
// die with the process that started them. Tests use it through package servertest.
package servers

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// patience bounds each step of a server's life, on a busy machine.
const patience = 90 * time.Second

// ErrNotInstalled is returned, with what to install, when a binary is missing.
var ErrNotInstalled = errors.New("not installed")

// find looks for a program in PATH, then in the folders that match the patterns.
func find(program, debianPackage string, patterns ...string) (string, error) {
	if path, err := exec.LookPath(program); err == nil {
		return filepath.EvalSymlinks(path)
	}
	for _, pattern := range patterns {
		if paths, _ := filepath.Glob(filepath.Join(pattern, program)); len(paths) > 0 {
			return paths[len(paths)-1], nil
		}
	}
	return "", fmt.Errorf("%s is %w; install it, on Debian with: apt-get install %s", program, ErrNotInstalled, debianPackage)
}

// A process is a server's folder, port and program.
type process struct {
	dir  string
	port string
	user *syscall.Credential // nil unless this is root, whom servers refuse

	// Set before the first Start.
	argv        []string
	ready       func(context.Context) error
	stop, abort syscall.Signal // a clean end, and the quickest

	mu      sync.Mutex
	running *child
}

func newProcess(name string) (p *process, err error) {
	p = &process{stop: syscall.SIGTERM, abort: syscall.SIGKILL}
	if p.port, err = freePort(); err != nil {
		return nil, err
	}
	if p.user, err = unprivileged(); err != nil {
		return nil, err
	}
	if p.dir, err = os.MkdirTemp("", "weft-"+name+"-"); err != nil {
		return nil, err
	}
	if err := p.own(p.dir); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// freePort chooses below the range that the kernel gives to clients, one of
// which could otherwise take the port of a server that is stopped.
func freePort() (port string, err error) {
	for range 100 {
		port = strconv.Itoa(12000 + rand.IntN(20000))
		var l net.Listener
		if l, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, l.Close()
		}
	}
	return "", err
}

func unprivileged() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

func (p *process) own(path string) error {
	if p.user == nil {
		return nil
	}
	return os.Chown(path, int(p.user.Uid), int(p.user.Gid))
}

func (p *process) path(name string) string { return filepath.Join(p.dir, name) }

// write makes a file that only the server can read.
func (p *process) write(name, text string) error {
	if err := os.WriteFile(p.path(name), []byte(text), 0o600); err != nil {
		return err
	}
	return p.own(p.path(name))
}

// Addr returns the server's host and port.
func (p *process) Addr() string { return "127.0.0.1:" + p.port }

// A child is one run of a program.
type child struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // set before exited is closed
}

func (p *process) spawn(argv []string) (*child, error) {
	log, err := os.Create(p.path("log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	c := &child{cmd: exec.Command(argv[0], argv[1:]...), exited: make(chan struct{})}
	c.cmd.Dir, c.cmd.Stdout, c.cmd.Stderr = p.dir, log, log
	c.cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.dir, "TMPDIR=" + p.dir, "LC_ALL=C", "TZ=UTC"}
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.user}
	dieWithParent(c.cmd.SysProcAttr, p.abort)
	started := make(chan error)
	go func() {
		// To the kernel the parent is this thread, so it must outlive the child.
		runtime.LockOSThread()
		defer close(c.exited)
		err := c.cmd.Start()
		if started <- err; err == nil {
			c.err = c.cmd.Wait()
		}
	}()
	return c, <-started
}

// wait kills a child that outlasts its patience.
func (c *child) wait() error {
	defer time.AfterFunc(patience, func() { _ = c.cmd.Process.Kill() }).Stop()
	<-c.exited
	return c.err
}

func (c *child) end(signal syscall.Signal) error {
	_ = c.cmd.Process.Signal(signal) // fails only if it has exited, which wait reports
	return c.wait()
}

// run runs a program to its end, as the server's user.
func (p *process) run(argv ...string) error {
	c, err := p.spawn(argv)
	if err == nil {
		err = c.wait()
	}
	return p.explain(argv[0], err)
}

func (p *process) explain(program string, err error) error {
	if err == nil {
		return nil
	}
	log, _ := os.ReadFile(p.path("log"))
	return fmt.Errorf("%s: %w\n%s", program, err, log[max(0, len(log)-4096):])
}

// Start starts a stopped server on its port, and waits until it answers.
func (p *process) Start() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running != nil {
		return nil
	}
	c, err := p.spawn(p.argv)
	if err != nil {
		return err
	}
	if err := poll(c.exited, p.ready); err != nil {
		return p.explain(p.argv[0], errors.Join(err, c.end(p.abort)))
	}
	p.running = c
	return nil
}

// Stop disconnects the server's clients and ends it. Its data is kept.
func (p *process) Stop() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.running
	if c == nil {
		return nil
	}
	p.running = nil
	return p.explain(p.argv[0], c.end(p.stop))
}

// Close ends the server and deletes its data.
func (p *process) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running != nil {
		_ = p.running.end(p.abort) // the status is that of the signal
		p.running = nil
	}
	return os.RemoveAll(p.dir)
}

// poll returns nil once try does, or its last error when patience has run out
// or giveUp is closed.
func poll(giveUp <-chan struct{}, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for {
		err := try(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-giveUp:
			return err
		case <-ctx.Done():
			return err
		}
	}
}
