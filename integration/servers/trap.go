package servers

import (
	"bytes"
	"context"
	"net"
	"time"
)

// A Trap cuts the client off at one request, so that it gets no reply.
type Trap struct {
	// Text is what the request ends with, in lower case, or else holds if Anywhere is set.
	Text     string
	Anywhere bool
	// Drop keeps the request from the server. Otherwise that gets it after Delay.
	Drop  bool
	Delay time.Duration
	// Refuse has the proxy refuse all connections afterwards.
	Refuse bool
}

// SetTrap sets a trap for the next request that fits. [Proxy.Restore] leaves it.
func (p *Proxy) SetTrap(t Trap) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trap = &t
}

// ClearTrap reports whether the trap was still set.
func (p *Proxy) ClearTrap() (wasSet bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	wasSet, p.trap = p.trap != nil, nil
	return wasSet
}

func (p *Proxy) springs(request []byte) *Trap {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.trap
	if t == nil {
		return nil
	}
	text := bytes.ToLower(bytes.TrimRight(request, "\x00"))
	if !bytes.HasSuffix(text, []byte(t.Text)) && (!t.Anywhere || !bytes.Contains(text, []byte(t.Text))) {
		return nil
	}
	p.trap, p.refusing = nil, p.refusing || t.Refuse
	return t
}

func (t *Trap) spring(ctx context.Context, p *Proxy, client, server net.Conn, request []byte) {
	if t.Refuse {
		defer p.Cut()
	} else {
		client.Close()
	}
	if t.Drop {
		return
	}
	select {
	case <-time.After(t.Delay):
		_, _ = server.Write(request) // the test sees what came of it
	case <-ctx.Done():
	}
}
