package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/weft/weft/integration/servers"
)

// A fleet is the nodes and their stores.
type fleet struct {
	nodes    []*node
	redis    *endpoint
	postgres servers.Server
	db       *servers.Database
	closers  []func() error
}

func (f *fleet) start(ctx context.Context, example, dir string) (err error) {
	program := filepath.Join(dir, "admin")
	if out, err := exec.CommandContext(ctx, "go", "build", "-C", example, "-buildvcs=false", "-o", program).CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build the example: %w\n%s", err, out)
	}
	master, err := f.startRedis()
	if err != nil {
		return err
	}
	if f.redis, err = startEndpoint(master); err != nil {
		return err
	}
	f.own(f.redis.Close)
	if f.postgres, err = servers.Start(servers.Postgres, servers.Options{}); err != nil {
		return err
	}
	f.own(f.postgres.Close)
	if f.db, err = f.postgres.NewDatabase(); err != nil {
		return err
	}
	f.own(f.db.Close)
	for i := range nodeCount {
		if err := f.addNode(program, filepath.Join(dir, fmt.Sprint("node", i))); err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) addNode(program, data string) (err error) {
	n := &node{log: data + ".log"}
	if n.redis, err = f.startProxy(f.redis.listener.Addr().String()); err != nil {
		return err
	}
	if n.database, err = f.startProxy(f.db.Addr); err != nil {
		return err
	}
	dsn := fmt.Sprint(strings.Replace(f.db.DSN, f.db.Addr, n.database.Addr(), 1), "&application_name=", len(f.nodes))
	n.argv = []string{program, "-addr", "127.0.0.1:0", "-data", data, "-sweep", sweepRate.String(), "-redis", "redis://" + n.redis.Addr(), "-db", dsn}
	f.nodes = append(f.nodes, n)
	f.own(func() error { return n.end(syscall.SIGKILL) })
	return n.start()
}

func (f *fleet) startRedis() (*servers.Redis, error) {
	r, err := servers.StartRedis("--repl-diskless-sync", "no") // which would wait for more replicas
	if err == nil {
		f.own(r.Close)
	}
	return r, err
}

func (f *fleet) startProxy(target string) (*servers.Proxy, error) {
	p, err := servers.StartProxy(target)
	if err == nil {
		f.own(p.Close)
	}
	return p, err
}

func (f *fleet) own(closer func() error) { f.closers = append(f.closers, closer) }

func (f *fleet) close() (err error) {
	for _, closer := range slices.Backward(f.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
