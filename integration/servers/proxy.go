package servers

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// A Proxy stands on loopback between clients and a server, and fails on request.
type Proxy struct {
	listener net.Listener
	target   string
	running  sync.WaitGroup

	mu       sync.Mutex
	era      context.Context // of the connections since the last cut
	cut      context.CancelFunc
	refusing bool
	delay    time.Duration
	trap     *Trap
	hung     chan struct{} // closed to let traffic go on; nil while it flows
}

// StartProxy starts a proxy for the server at the given address.
func StartProxy(target string) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener, target: target}
	p.era, p.cut = context.WithCancel(context.Background())
	p.running.Go(p.accept)
	return p, nil
}

// Addr returns the proxy's host and port.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Cut closes the connections that are open. New ones are served.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut()
	p.era, p.cut = context.WithCancel(context.Background())
}

// Refuse cuts, and closes each new connection as it arrives.
func (p *Proxy) Refuse() {
	p.mu.Lock()
	p.refusing = true
	p.mu.Unlock()
	p.Cut()
}

// Delay holds up each piece of data, in each direction.
func (p *Proxy) Delay(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.delay = d
}

// Hang keeps connections open, and accepts new ones, but holds back all data.
func (p *Proxy) Hang() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hung == nil {
		p.hung = make(chan struct{})
	}
}

// Restore ends Refuse, Delay and Hang. Data that was held back is delivered.
func (p *Proxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hung != nil {
		close(p.hung)
	}
	p.refusing, p.delay, p.hung = false, 0, nil
}

// Close closes the proxy and its connections.
func (p *Proxy) Close() error {
	err := p.listener.Close()
	p.Refuse()
	p.running.Wait()
	return err
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.running.Go(func() { p.serve(client) })
	}
}

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	p.mu.Lock()
	era, refusing := p.era, p.refusing
	p.mu.Unlock()
	if refusing {
		return
	}
	server, err := (&net.Dialer{Timeout: patience}).DialContext(era, "tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()
	ctx, end := context.WithCancel(era)
	var sprung atomic.Bool // the trap then ends the connection
	p.running.Go(func() {
		if p.relay(ctx, client, server, func([]byte) bool { return sprung.Load() }); !sprung.Load() {
			end()
		}
	})
	p.running.Go(func() {
		defer end()
		p.relay(ctx, server, client, func(request []byte) bool {
			trap := p.springs(request)
			if trap != nil {
				sprung.Store(true)
				trap.spring(ctx, p, client, server, request)
			}
			return trap != nil
		})
	})
	<-ctx.Done()
}

func (p *Proxy) relay(ctx context.Context, to, from net.Conn, stop func([]byte) bool) {
	buffer := make([]byte, 32<<10)
	for {
		n, readErr := from.Read(buffer)
		if !p.pass(ctx) || stop(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil || readErr != nil {
			return
		}
	}
}

// pass waits out a hang and a delay, and reports whether the connection is still wanted.
func (p *Proxy) pass(ctx context.Context) bool {
	p.mu.Lock()
	hung, delay := p.hung, p.delay
	p.mu.Unlock()
	if hung != nil {
		select {
		case <-hung:
		case <-ctx.Done():
		}
	}
	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
