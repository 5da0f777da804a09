package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"

	"github.com/weft/weft"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/web"
)

const webConnections = 64

func webCases() []benchCase {
	return []benchCase{{name: "web-stack", peer: "bare JSON handler", goal: 0.8, callers: webConnections, setUp: setUpWebStack}}
}

const profileJSON = `{"id":42,"name":"Ann O'Brien","email":"ann@example.com","roles":["editor","viewer"],"remark":"Joined the Hangzhou office in May."}`

// echoProfile is the handler of both sides.
func echoProfile(w http.ResponseWriter, r *http.Request) {
	var profile struct {
		ID     int64    `json:"id"`
		Name   string   `json:"name"`
		Email  string   `json:"email"`
		Roles  []string `json:"roles"`
		Remark string   `json:"remark"`
	}
	if err := json.NewDecoder(r.Body).Decode(&profile); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(&profile) // the client checks what arrives
}

func setUpWebStack(r *rig) (work, work, error) {
	var edge *web.Edge
	err := r.start(memstore.Use(), func(app *weft.App, _ ...weft.WeaveOption) (err error) {
		edge, err = web.New(app, web.Config{})
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /profile", echoProfile)
	stacked, err := postProfiles(r, edge.Wrap(mux))
	if err != nil {
		return nil, nil, err
	}
	plain, err := postProfiles(r, mux)
	return stacked, plain, err
}

// postProfiles serves h. Its client writes to connections of its own, since
// http.Client costs as much as the server does and would hide the difference.
func postProfiles(r *rig, h http.Handler) (work, error) {
	server := httptest.NewServer(h)
	r.onClose(func() error { server.Close(); return nil })
	conns := make(chan net.Conn, webConnections)
	for range webConnections {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			return nil, err
		}
		r.onClose(conn.Close)
		conns <- conn
	}
	request := fmt.Appendf(nil, "POST /profile HTTP/1.1\r\nHost: bench\r\nUser-Agent: bench\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		len(profileJSON), profileJSON)
	return func(_ context.Context, n int) error {
		conn := <-conns
		defer func() { conns <- conn }()
		in := bufio.NewReader(conn)
		for range n {
			if _, err := conn.Write(request); err != nil {
				return err
			}
			if err := readProfile(in); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func readProfile(in *bufio.Reader) error {
	line, err := in.ReadSlice('\n')
	if err == nil && !bytes.HasPrefix(line, []byte("HTTP/1.1 200 ")) {
		return fmt.Errorf("the server answered %q", line)
	}
	for err == nil && len(line) > len("\r\n") {
		line, err = in.ReadSlice('\n')
	}
	if err == nil {
		line, err = in.ReadSlice('\n')
	}
	if err == nil && string(line) != profileJSON+"\n" {
		return fmt.Errorf("the server sent %q", line)
	}
	return err
}
