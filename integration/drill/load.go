package main

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// load runs the clients until ctx ends, and waits for their last calls.
func (cs *clients) load(ctx context.Context, seed uint64) {
	var running sync.WaitGroup
	defer running.Wait()
	var stream uint64
	every := func(mean time.Duration, act func(*rand.Rand)) {
		stream++
		random := rand.New(rand.NewPCG(seed, stream))
		running.Go(func() {
			for sleep(ctx, time.Duration(random.Int64N(int64(2*mean)))) == nil {
				act(random)
			}
		})
	}
	// Some clients keep to one node, so that one that hangs does not hold up the others' load.
	for node := range nodeCount {
		every(15*time.Millisecond, func(r *rand.Rand) { cs.readUsers(r, node) })
		every(400*time.Millisecond, func(*rand.Rand) { cs.sweepNow(node) })
		every(300*time.Millisecond, func(*rand.Rand) { cs.noteTicks(node) })
		every(100*time.Millisecond, cs.submitTwins)
	}
	// The slow writers leave a stale entry in place for long enough to be seen.
	for id, mean := range []time.Duration{50 * time.Millisecond, 200 * time.Millisecond, time.Second, 3 * time.Second} {
		version := 0
		every(mean, func(r *rand.Rand) {
			version++
			cs.renameUser(r.IntN(nodeCount), id+3, version)
		})
	}
	guessers := 0
	every(100*time.Millisecond, func(r *rand.Rand) {
		guessers++
		cs.guessPasswords(r, net.IPv4(127, 1, byte(guessers>>8), byte(guessers)))
	})
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

type user struct {
	ID       int
	NickName string
}

// readUsers asks as any account for any user, in its scope or not.
func (cs *clients) readUsers(r *rand.Rand, node int) {
	accounts := slices.Sorted(maps.Keys(visible))
	c := call{Node: node, As: accounts[r.IntN(len(accounts))]}
	if r.IntN(10) == 0 {
		c.Kind = list
		c, page := fetch[envelope[struct{ Rows []user }]](cs, c, http.MethodGet, "/users", "")
		for _, u := range page.Data.Rows {
			c.Rows = append(c.Rows, u.ID)
		}
		cs.record(c)
		return
	}
	c.Kind, c.Key = read, strconv.Itoa(2+r.IntN(5))
	c, u := fetch[envelope[user]](cs, c, http.MethodGet, "/users/"+c.Key, "")
	if c.ok() {
		c.Rows = []int{u.Data.ID}
		c.Version, _ = strconv.Atoi(strings.TrimPrefix(u.Data.NickName, "v")) // a seeded name is version 0
	}
	cs.record(c)
}

func (cs *clients) renameUser(node, id, version int) {
	c := call{Kind: rename, Node: node, As: "manager", Key: strconv.Itoa(id), Version: version}
	c, _ = cs.send(cs.http, c, http.MethodPut, "/users/"+c.Key, fmt.Sprintf(`{"nickName":"v%d"}`, version))
	cs.record(c)
}

// submitTwins posts one notice twice at once, and then again.
func (cs *clients) submitTwins(r *rand.Rand) {
	twin := call{Kind: submit, As: "lead", Key: fmt.Sprint("notice-", cs.serial.Add(1)), Keyed: r.IntN(2) == 0}
	post := func(node int) {
		c := twin
		c.Node = node
		c, _ = cs.send(cs.http, c, http.MethodPost, "/notices", fmt.Sprintf(`{"title":%q}`, c.Key))
		cs.record(c)
	}
	var both sync.WaitGroup
	for range 2 {
		node := r.IntN(nodeCount)
		both.Go(func() { post(node) })
	}
	both.Wait()
	time.Sleep(time.Duration(r.IntN(200)) * time.Millisecond)
	post(r.IntN(nodeCount))
}

// guessPasswords sends, from a new address, more logins than all nodes would admit apart.
func (cs *clients) guessPasswords(r *rand.Rand, address net.IP) {
	via := httpFrom(address)
	defer via.CloseIdleConnections()
	for range (nodeCount + 3) * loginLimit {
		c, _ := cs.send(via, call{Kind: login, Node: r.IntN(nodeCount), Key: address.String()}, http.MethodPost, "/login", `{"name":"guest","password":"wrong"}`)
		cs.record(c)
		time.Sleep(5 * time.Millisecond)
	}
}

// sweepNow contends for the job's lock.
func (cs *clients) sweepNow(node int) {
	c, _ := cs.send(cs.http, call{Kind: sweep, Node: node, As: operator}, http.MethodPost, "/weft/jobs.json", "action=run&name=sweep-logins")
	cs.record(c)
}

// noteTicks reads the job's last runs from a node's console.
func (cs *clients) noteTicks(node int) {
	type run struct {
		Began   time.Time
		Outcome string
		Manual  bool
	}
	_, job := fetch[struct{ Runs []run }](cs, call{Node: node, As: operator}, http.MethodGet, "/weft/job.json?name=sweep-logins", "")
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, r := range job.Runs {
		if !r.Manual && r.Outcome != "failed" { // a failure may be that of the claim
			cs.ticks[tick{node, r.Began.Sub(cs.origin), r.Outcome == "skipped"}] = true
		}
	}
}
