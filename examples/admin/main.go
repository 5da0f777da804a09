// Admin is a small back-office service built with weft, laid out to be copied.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/weft/weft/examples/admin/database"
	"github.com/weft/weft/examples/admin/demologin"
)

const shutdownTimeout = 10 * time.Second

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "listen on `host:port`; port 0 picks a free one")
	data := flag.String("data", "data", "keep the database in `directory`")
	redis := flag.String("redis", "", "share the cache, limits and duplicate guard with other nodes through the Redis at `URL`")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "admin: unexpected argument %q; use -addr, -data and -redis\n", flag.Arg(0))
		os.Exit(2)
	}
	if err := run(*addr, *data, *redis); err != nil {
		fmt.Fprintln(os.Stderr, "admin:", err)
		os.Exit(1)
	}
}

func run(addr, data, redis string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	db, err := database.Open(ctx, data)
	if err != nil {
		return fmt.Errorf("%w; choose another directory with -data", err)
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	stores, err := newStores(db)
	if err != nil {
		return err
	}
	app, err := newApp(data, redis, stores)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, app.Stop(ctx)) }()

	accounts := demologin.Accounts()
	services, err := newServices(ctx, app, stores, accounts)
	if err != nil {
		return err
	}
	handler, err := routes(app, services)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", addr)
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
		Handler:      handler,
		ReadTimeout:  10 * time.Second,
		WriteTimeout: 30 * time.Second,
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
