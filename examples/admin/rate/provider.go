package rate

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/weft/weft"
)

// StartProvider serves made-up rates on loopback until app stops, and returns its URL. It stands
// for somebody else's service: one request in five fails, and one in ten hangs.
func StartProvider(ctx context.Context, app *weft.App) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{ReadTimeout: time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		yuan, known := map[string]float64{"USD": 7, "EUR": 8}[strings.ToUpper(r.FormValue("currency"))]
		switch luck := rand.IntN(10); {
		case !known:
			http.NotFound(w, r)
		case luck == 0:
			<-r.Context().Done()
		case luck <= 2:
			w.WriteHeader(http.StatusBadGateway)
		default:
			fmt.Fprintf(w, "%.3f", yuan+rand.Float64()/10)
		}
	})}
	go func() { _ = server.Serve(listener) }() // until Close
	return "http://" + listener.Addr().String(), app.AddHook(ctx, weft.Hook{Name: "rate provider", Stop: func(context.Context) error { return server.Close() }})
}
