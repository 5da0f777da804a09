package httpx

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"sync/atomic"
)

// A Tap sees a response as a [Writer] passes it on.
type Tap interface {
	// Begin is called once, before the status and headers are passed on.
	Begin(status int, h http.Header)
	// Write is given the body.
	Write(p []byte)
}

// A Writer notes what becomes of a response. It has every optional method of the
// server's own writer, since some frameworks assert them without asking.
type Writer struct {
	http.ResponseWriter
	// Tap, if set, gets all of the response, and the handler is not told when the
	// client has gone.
	Tap Tap
	// Drop, if set, is asked before the response begins. While it reports true, nothing is passed on.
	Drop func() bool
	// Intercept holds back a router's stock 404 or 405. See [Writer.Finish].
	Intercept bool

	status atomic.Int32 // the one passed on
	body   atomic.Bool  // some was passed on
	held   int          // a 404 or 405 whose body is not known yet
	stock  bool         // that body was a router's, and was dropped
}

// Status returns the status that was passed on: 0 if the response has not begun,
// and 101 if the connection was hijacked.
func (w *Writer) Status() int { return int(w.status.Load()) }

// Held returns the status that is being held back, or 0.
func (w *Writer) Held() int { return w.held }

// HasBody reports whether any of a body was passed on.
func (w *Writer) HasBody() bool { return w.body.Load() }

// WriteHeader implements [http.ResponseWriter].
func (w *Writer) WriteHeader(status int) {
	switch {
	case w.held != 0 || w.Status() != 0 || w.drops():
	case status < http.StatusOK && status != http.StatusSwitchingProtocols:
		w.ResponseWriter.WriteHeader(status)
	case w.Intercept && (status == http.StatusNotFound || status == http.StatusMethodNotAllowed):
		w.held = status
	default:
		w.send(status)
	}
}

func (w *Writer) send(status int) {
	if w.Tap != nil {
		w.Tap.Begin(status, w.Header())
	}
	w.ResponseWriter.WriteHeader(status)
	w.held = 0
	w.status.Store(int32(status))
}

func (w *Writer) drops() bool { return w.Drop != nil && w.Status() == 0 && w.Drop() }

// begin sends the status, if that is still to do.
func (w *Writer) begin() {
	if w.Status() == 0 {
		w.send(max(w.held, http.StatusOK))
	}
}

// Write implements [http.ResponseWriter].
func (w *Writer) Write(p []byte) (int, error) {
	if w.drops() {
		return len(p), nil
	}
	if w.held != 0 && (w.stock || len(p) == 0 || isStock(p)) {
		w.stock = w.stock || len(p) > 0
		return len(p), nil
	}
	w.begin()
	if len(p) > 0 {
		w.body.Store(true)
	}
	n, err := w.ResponseWriter.Write(p)
	if w.Tap != nil {
		w.Tap.Write(p)
		return len(p), nil
	}
	return n, err
}

// isStock knows the bodies of net/http, chi, Gin and Echo.
func isStock(body []byte) bool {
	switch string(body) {
	case "404 page not found\n", "Method Not Allowed\n",
		"404 page not found", "405 method not allowed",
		`{"message":"Not Found"}` + "\n", `{"message":"Method Not Allowed"}` + "\n":
		return true
	}
	return false
}

// Finish ends interception. It returns the status of a router's stock answer,
// which is for the caller to render, or 0.
func (w *Writer) Finish() (stock int) {
	if w.held == http.StatusNotFound && !w.stock {
		w.begin() // no router leaves a 404 empty
	}
	stock = w.held
	w.Discard()
	return stock
}

// Discard forgets a status that is held back, so that an error can take its place.
func (w *Writer) Discard() { w.Intercept, w.held, w.stock = false, 0, false }

// ReadFrom lets the server send a file without copying it.
func (w *Writer) ReadFrom(src io.Reader) (int64, error) {
	// A source that fails at once must not begin the response.
	if w.Tap != nil || w.Status() == 0 {
		return io.Copy(struct{ io.Writer }{w}, src)
	}
	w.body.Store(true)
	return io.Copy(w.ResponseWriter, src)
}

// Flush implements [http.Flusher].
func (w *Writer) Flush() { _ = w.FlushError() }

// FlushError is Flush for [http.ResponseController].
func (w *Writer) FlushError() error {
	if w.stock || w.drops() {
		return nil
	}
	w.begin()
	if err := http.NewResponseController(w.ResponseWriter).Flush(); w.Tap == nil {
		return err
	}
	return nil
}

// Hijack implements [http.Hijacker].
func (w *Writer) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, rw, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err == nil {
		w.held = 0
		w.status.Store(http.StatusSwitchingProtocols)
	}
	return conn, rw, err
}

// CloseNotify is what Gin's streams wait on.
func (w *Writer) CloseNotify() <-chan bool {
	if n, ok := w.ResponseWriter.(interface{ CloseNotify() <-chan bool }); ok {
		return n.CloseNotify()
	}
	return nil
}

// Unwrap is for [http.ResponseController].
func (w *Writer) Unwrap() http.ResponseWriter { return w.ResponseWriter }
