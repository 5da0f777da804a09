package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"syscall"

	"github.com/weft/weft/integration/servers"
)

// A hazard is a kind of fault.
type hazard struct {
	name    string
	part    part
	oneNode bool
	effects effect
	harm    harm
}

// A harm does its damage, calls hold, and undoes it.
type harm func(f *fleet, n *node, hold func()) error

// A part is what a hazard works on. Those of different parts can be at work at once.
type part int

const (
	ofNode part = iota
	ofRedis
	ofDatabase
	ofJob
)

var (
	killed    = hazard{"node killed", ofNode, true, noNode | restarts | crashes, endNode(syscall.SIGKILL)}
	wiped     = hazard{"node killed and its disk deleted", ofNode, true, killed.effects, wipeNode}
	restarted = hazard{"node restarted", ofNode, true, noNode | restarts, endNode(syscall.SIGTERM)}
	frozen    = hazard{"node frozen", ofNode, true, noNode | noStore, freezeNode} // its timeouts pass meanwhile

	redisDown     = hazard{"Redis restarted", ofRedis, false, noStore, restartRedis}
	redisKilled   = hazard{"Redis killed", ofRedis, false, noStore | storeForgets, killRedis}
	redisHung     = hazard{"Redis hung", ofRedis, false, noStore, hangRedis}
	failedOver    = hazard{"Redis failed over", ofRedis, false, noStore | storeForgets, failOver}
	promoted      = hazard{"a master of the Cluster failed over", ofRedis, false, noStore | storeForgets, promote}
	redisCut      = hazard{"link to Redis cut", ofRedis, true, noStore, onLink(redisLink, (*servers.Proxy).Refuse)}
	redisLinkHung = hazard{"link to Redis hung", ofRedis, true, noStore, onLink(redisLink, (*servers.Proxy).Hang)}

	databaseDown     = hazard{"PostgreSQL restarted", ofDatabase, false, noDatabase, restartDatabase}
	databaseCut      = hazard{"link to PostgreSQL cut", ofDatabase, true, noDatabase | abandons, onLink(databaseLink, (*servers.Proxy).Refuse)}
	databaseLinkHung = hazard{"link to PostgreSQL hung", ofDatabase, true, noDatabase, onLink(databaseLink, (*servers.Proxy).Hang)}
	auditLocked      = hazard{"audit table locked", ofDatabase, false, noAuditTable, lockAuditTable}

	slowSweep = hazard{"sweep slowed", ofJob, true, 0, slowDownSweep}
)

func endNode(signal syscall.Signal) harm {
	return func(_ *fleet, n *node, hold func()) error {
		err := n.end(signal)
		if err != nil && !errors.Is(err, errUnclean) {
			return err
		}
		hold()
		return cmp.Or(n.start(), err)
	}
}

func wipeNode(f *fleet, n *node, hold func()) error {
	var removeErr error
	err := killed.harm(f, n, func() {
		removeErr = os.RemoveAll(n.data)
		hold()
	})
	return cmp.Or(removeErr, err)
}

func freezeNode(_ *fleet, n *node, hold func()) error {
	if err := n.process.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	hold()
	return n.process.Signal(syscall.SIGCONT)
}

func restartRedis(f *fleet, _ *node, hold func()) error { return restart(f.redis.master.Load(), hold) }

func restartDatabase(f *fleet, _ *node, hold func()) error { return restart(f.postgres, hold) }

type restartable interface {
	Stop() error
	Start() error
}

func restart(server restartable, hold func()) error {
	if err := server.Stop(); err != nil {
		return err
	}
	hold()
	return server.Start()
}

// killRedis brings it back from a snapshot that is out of date.
func killRedis(f *fleet, _ *node, hold func()) error {
	master := f.redis.master.Load()
	if _, err := master.Do("SAVE"); err != nil {
		return err
	}
	hold()
	master.Kill()
	return master.Start()
}

func hangRedis(f *fleet, _ *node, hold func()) error {
	for _, n := range f.nodes {
		n.redis.Hang()
		defer n.redis.Restore()
	}
	hold()
	return nil
}

func redisLink(n *node) *servers.Proxy    { return n.redis }
func databaseLink(n *node) *servers.Proxy { return n.database }

func onLink(link func(*node) *servers.Proxy, damage func(*servers.Proxy)) harm {
	return func(_ *fleet, n *node, hold func()) error {
		damage(link(n))
		hold()
		link(n).Restore()
		return nil
	}
}

// lockAuditTable keeps the records of answered writes in their receipts.
func lockAuditTable(f *fleet, _ *node, hold func()) error {
	ctx, rollBack := context.WithTimeout(context.Background(), patience)
	defer rollBack()
	tx, err := f.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `LOCK TABLE weft_audit`); err != nil {
		return err
	}
	hold()
	return nil
}

// slowDownSweep makes the node's next sweep last, so that it holds the lock.
func slowDownSweep(f *fleet, n *node, hold func()) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if _, err := f.db.ExecContext(ctx, `INSERT INTO drill_slow VALUES ($1, now() + $2)`, n.number, slowTime); err != nil {
		return err
	}
	hold()
	return nil
}
