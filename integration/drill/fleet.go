package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/weft/weft/integration/servers"
)

// A fleet is the nodes and their stores.
type fleet struct {
	layout
	nodes    []*node
	shards   []shard
	redis    *endpoint
	sentinel *servers.Redis
	postgres servers.Server
	db       *servers.Database
	closers  []func() error
}

func (f *fleet) open(program, dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	flags, err := f.start(f)
	if err != nil {
		return err
	}
	if f.postgres, err = servers.Start(servers.Postgres, servers.Options{}); err != nil {
		return err
	}
	f.own(f.postgres.Close)
	if f.db, err = f.postgres.NewDatabase(); err != nil {
		return err
	}
	f.own(f.db.Close)
	f.db.SetMaxIdleConns(0) // a restart would leave them dead
	for i := range nodeCount {
		if err := f.addNode(program, filepath.Join(dir, fmt.Sprint("node", i)), flags); err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) addNode(program, data string, flags func(*node) ([]string, error)) error {
	n := &node{number: len(f.nodes), data: data, log: data + ".log"}
	store, err := flags(n)
	if err != nil {
		return err
	}
	if n.database, err = f.startProxy(f.db.Addr); err != nil {
		return err
	}
	dsn := fmt.Sprint(strings.Replace(f.db.DSN, f.db.Addr, n.database.Addr(), 1), "&application_name=", n.number)
	n.argv = append([]string{program, "-addr", "127.0.0.1:0", "-data", data, "-sweep", sweepRate.String(), "-db", dsn}, store...)
	f.nodes = append(f.nodes, n)
	f.own(func() error { return n.end(syscall.SIGKILL) })
	return n.start()
}

func (f *fleet) startRedis(args ...string) (*servers.Redis, error) {
	r, err := servers.StartRedis(append(args, "--repl-diskless-sync", "no")...) // which would wait for more replicas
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
