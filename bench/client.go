package main

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
)

const webConnections = 64

// A connection is a bare HTTP client, since http.Client costs as much as the
// server does and would hide the difference between two of them.
type connection struct {
	net.Conn
	in *bufio.Reader
}

// serve serves h, and returns connections to it.
func (r *rig) serve(h http.Handler) ([]connection, error) {
	server := httptest.NewServer(h)
	r.onClose(func() error { server.Close(); return nil })
	conns := make([]connection, webConnections)
	for i := range conns {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			return nil, err
		}
		r.onClose(conn.Close)
		conns[i] = connection{conn, bufio.NewReader(conn)}
	}
	return conns, nil
}

func appendPost(buf []byte, path string, user int, body string) []byte {
	return fmt.Appendf(buf, "POST %s HTTP/1.1\r\nHost: bench\r\nUser-Agent: bench\r\nX-User: %d\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", path, user, len(body), body)
}

// exchange sends a request, and expects 200 and one line.
func (c connection) exchange(request []byte, want string) error {
	if _, err := c.Write(request); err != nil {
		return err
	}
	line, err := c.in.ReadSlice('\n')
	if err == nil && !bytes.HasPrefix(line, []byte("HTTP/1.1 200 ")) {
		return fmt.Errorf("the server answered %q", line)
	}
	for err == nil && len(line) > len("\r\n") {
		line, err = c.in.ReadSlice('\n')
	}
	if err == nil {
		line, err = c.in.ReadSlice('\n')
	}
	if err == nil && string(line[:len(line)-1]) != want {
		return fmt.Errorf("the server sent %q", line)
	}
	return err
}
