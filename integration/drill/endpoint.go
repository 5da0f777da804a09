package main

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/integration/servers"
)

// An endpoint is one address for whichever Redis is the master, as a managed service has.
type endpoint struct {
	listener net.Listener
	master   atomic.Pointer[servers.Redis]
	running  sync.WaitGroup
}

func startEndpoint(master *servers.Redis) (*endpoint, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	e := &endpoint{listener: listener}
	e.master.Store(master)
	e.running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			e.running.Go(func() { e.forward(client) })
		}
	})
	return e, nil
}

func (e *endpoint) forward(client net.Conn) {
	defer client.Close()
	server, err := net.DialTimeout("tcp", e.master.Load().Addr(), time.Second)
	if err != nil {
		return
	}
	e.running.Go(func() {
		defer server.Close()
		_, _ = io.Copy(server, client) // either side may be cut
	})
	_, _ = io.Copy(client, server)
}

// Close waits for the clients to have gone.
func (e *endpoint) Close() error {
	defer e.running.Wait()
	return e.listener.Close()
}
