package main

import (
	"bytes"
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
	writer := func(id int, mean time.Duration, node func(*rand.Rand) int) {
		version := 0
		every(mean, func(r *rand.Rand) {
			version++
			cs.renameUser(node(r), id, version)
		})
	}
	// Some clients keep to one node, so that one that hangs does not hold up the others' load.
	for node := range nodeCount {
		every(60*time.Millisecond, func(r *rand.Rand) { cs.readUser(r, node) })
		every(time.Second/2, func(r *rand.Rand) { cs.listUsers(r, node) })
		every(lead/3, func(*rand.Rand) { cs.sweepNow(node) })
		every(time.Second/2, func(*rand.Rand) { cs.noteTicks(node) })
		every(400*time.Millisecond, func(r *rand.Rand) { cs.submitDuplicates(r, node) })
		every(time.Second/2, func(*rand.Rand) { cs.hire(node) })
		for range 2 {
			every(50*time.Millisecond, func(r *rand.Rand) { cs.submitSlowly(ctx, r, node) })
		}
		// A slow writer leaves a stale entry in place for long enough to be seen, even after a failover.
		writer(2+node, 4*time.Second, func(*rand.Rand) int { return node })
	}
	anyNode := func(r *rand.Rand) int { return r.IntN(nodeCount) }
	writer(5, 150*time.Millisecond, anyNode)
	writer(6, time.Second, anyNode)
	guessers := 0
	every(time.Second, func(r *rand.Rand) {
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

func anyAccount(r *rand.Rand) string { return slices.Sorted(maps.Keys(visible))[r.IntN(len(visible))] }

func (cs *clients) listUsers(r *rand.Rand, node int) {
	c, page := fetch[envelope[struct{ Rows []user }]](cs, call{Kind: list, Node: node, As: anyAccount(r)}, http.MethodGet, "/users", "")
	for _, u := range page.Data.Rows {
		c.Rows = append(c.Rows, u.ID)
	}
	cs.record(c)
}

// readUser asks for any user, in the account's scope or not.
func (cs *clients) readUser(r *rand.Rand, node int) {
	c := call{Kind: read, Node: node, As: anyAccount(r), Key: strconv.Itoa(2 + r.IntN(5))}
	c, u := fetch[envelope[user]](cs, c, http.MethodGet, "/users/"+c.Key, "")
	if c.ok() {
		c.Rows = []int{u.Data.ID}
		c.Version, _ = strconv.Atoi(strings.TrimPrefix(u.Data.NickName, "v")) // a seeded name is version 0
	}
	cs.record(c)
}

func (cs *clients) renameUser(node, id, version int) {
	c := call{Kind: rename, Node: node, As: "admin", Key: strconv.Itoa(id), Version: version}
	c, _ = cs.send(cs.http, c, http.MethodPut, "/users/"+c.Key, fmt.Sprintf(`{"nickName":"v%d"}`, version))
	cs.record(c)
}

// hire adds a user whom only admin can see. A job then welcomes them.
func (cs *clients) hire(node int) {
	c := call{Kind: hire, Node: node, As: "admin", Key: fmt.Sprint("hired", cs.serial.Add(1))}
	c, _ = cs.send(cs.http, c, http.MethodPost, "/users", fmt.Sprintf(`{"name":%q,"nickName":%[1]q,"deptId":%d}`, c.Key, headOffice))
	cs.record(c)
}

func (cs *clients) post(c call, node int) call {
	c.Kind, c.As, c.Node = submit, "lead", node
	c, answer := cs.send(cs.http, c, http.MethodPost, "/notices", fmt.Sprintf(`{"title":%q}`, c.Key))
	c.Done = c.Status == http.StatusConflict && bytes.Contains(answer, []byte("submitted already"))
	cs.record(c)
	return c
}

// submitTwins posts one notice twice at once, and then again.
func (cs *clients) submitDuplicates(r *rand.Rand, node int) {
	duplicate := call{Key: fmt.Sprint("notice-", cs.serial.Add(1)), Keyed: r.IntN(2) == 0}
	var first sync.WaitGroup
	first.Go(func() { cs.post(duplicate, node) })
	cs.post(duplicate, r.IntN(nodeCount))
	first.Wait()
	time.Sleep(time.Duration(r.IntN(200)) * time.Millisecond)
	cs.post(duplicate, r.IntN(nodeCount))
}

// submitSlowly keeps an attempt under way on a node, for a fault to find, and retries
// it on the others until one has the answer.
func (cs *clients) submitSlowly(ctx context.Context, r *rand.Rand, node int) {
	duplicate := call{Key: fmt.Sprint("slow-", cs.serial.Add(1)), Keyed: true}
	var first sync.WaitGroup
	defer first.Wait()
	first.Go(func() { cs.post(duplicate, node) })
	for sleep(ctx, 800*time.Millisecond) == nil {
		if c := cs.post(duplicate, (node+1+r.IntN(nodeCount-1))%nodeCount); c.ok() || c.Done {
			return
		}
	}
}

// guessPasswords sends, from a new address, more logins than all nodes would admit apart.
func (cs *clients) guessPasswords(r *rand.Rand, address net.IP) {
	via := httpFrom(address)
	defer via.CloseIdleConnections()
	for range (nodeCount+2)*loginLimit + 1 {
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

// noteTicks reads a node's last runs of the job from its console.
func (cs *clients) noteTicks(node int) {
	type run struct {
		Began   time.Time
		Tick    time.Time
		Outcome string
		Manual  bool
		Node    string
	}
	type page struct {
		Scope struct{ Node string }
		Runs  []run
	}
	_, job := fetch[page](cs, call{Node: node, As: operator}, http.MethodGet, "/weft/job.json?name=sweep-logins&node=this", "")
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, r := range job.Runs {
		if r.Node == job.Scope.Node && !r.Manual && r.Outcome != "failed" { // a failure may be that of the claim
			cs.ticks[tick{node, r.Began.Sub(cs.origin), r.Tick.Sub(cs.origin)}] = true
		}
	}
}
