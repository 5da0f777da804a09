// Admin is a small back-office service built with weft, laid out to be copied.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/weft/weft/examples/admin/demologin"
)

const (
	requestTimeout  = 25 * time.Second
	shutdownTimeout = 10 * time.Second
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "admin:", err)
		os.Exit(1)
	}
}

// run stops things in the reverse of their order: the server, the App, the database.
func run() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	c, err := readConfig()
	if err != nil {
		return err
	}
	if warning := c.warning(); warning != "" {
		slog.Warn(warning)
	}
	db, err := openDatabase(ctx, c)
	if err != nil {
		return fmt.Errorf("cannot use the database: %w; check -db or, for SQLite, -data", err)
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	stores, err := newStores(db)
	if err != nil {
		return err
	}
	app, err := newApp(c, stores)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, app.Stop(ctx)) }()

	accounts := demologin.Accounts()
	services, err := newServices(ctx, app, c, stores, accounts)
	if err != nil {
		return err
	}
	handler, err := routes(app, services)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with -addr", err)
	}
	if err := app.Start(ctx); err != nil {
		return errors.Join(err, listener.Close())
	}
	banner("http://"+listener.Addr().String(), accounts)
	return serve(ctx, listener, handler)
}

// serve answers requests until ctx ends, then lets those under way finish.
func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:      withDeadline(handler),
		ReadTimeout:  10 * time.Second,
		WriteTimeout: requestTimeout + 5*time.Second,
		IdleTimeout:  time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
		defer cancel()
		return server.Shutdown(grace)
	}
}

// withDeadline bounds the queries of each request, which the server's timeouts do not.
func withDeadline(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}
