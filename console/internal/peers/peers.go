// Package peers lets a node ask the other nodes of its App a question, through the store that
// they share. They need not reach each other.
//
// One value, the roster, lists the nodes and the latest questions. Each node reads it now and
// then, and writes its answer to a new question as a value of its own. So no answer is made
// while nobody asks, and each is newer than its question. No node reads another's clock.
package peers

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/fleet"
	"github.com/weft/weft/internal/tasks"
)

const (
	idlePoll  = 2 * time.Second
	busyPoll  = 250 * time.Millisecond
	busyFor   = time.Minute // after a question
	beatEvery = 30 * time.Second
	goneAfter = 3 * beatEvery // without a beat
	leaveWait = time.Second
)

// A Node is one running App.
type Node struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Started time.Time `json:"started"`
}

// A Group is this node's place among the others.
type Group struct {
	Self Node

	app    *weft.App
	answer func(ctx context.Context, topic string) []byte
	poller tasks.Group

	// These belong to the poller.
	answered []question // the roster's, when it was last read
	heard    map[string]beat
	beatAt   time.Time
	askedAt  time.Time

	mu      sync.Mutex
	failure error           // of the last poll
	silent  map[string]bool // the nodes that missed their last question
}

// A beat is a node's count, and when this node first saw it.
type beat struct {
	count int
	at    time.Time
}

// New returns a Group in which this node has the given name. answer may return up to [MaxAnswer] bytes.
func New(app *weft.App, name string, answer func(ctx context.Context, topic string) []byte) *Group {
	return &Group{Self: Node{newID(), name, time.Now().UTC()}, app: app, answer: answer, silent: map[string]bool{}}
}

func newID() string { return rand.Text()[:10] }

// Start joins the roster, and answers questions until Stop.
func (g *Group) Start() {
	g.poller.Go(context.Background(), func(ctx context.Context) {
		for pause := time.Duration(0); tasks.Sleep(ctx, pause); {
			err := g.poll(ctx)
			g.mu.Lock()
			g.failure = err
			g.mu.Unlock()
			if errors.Is(err, errors.ErrUnsupported) {
				g.app.Logger().WarnContext(ctx, "weft: the console shows this node only", "error", err)
				return
			}
			if pause = idlePoll; err == nil && time.Since(g.askedAt) < busyFor {
				pause = busyPoll
			}
		}
	})
}

// Stop leaves the roster. If that fails, the others drop this node later.
func (g *Group) Stop(ctx context.Context) error {
	if err := g.poller.Stop(ctx); err != nil {
		return err
	}
	if store := fleet.Of(g.app); store != nil && !g.beatAt.IsZero() {
		ctx, cancel := context.WithTimeout(ctx, leaveWait)
		defer cancel()
		_, _ = update(ctx, store, func(r *roster) bool {
			r.Members = slices.DeleteFunc(r.Members, g.isSelf)
			return true
		})
	}
	return nil
}

func (g *Group) isSelf(m member) bool { return m.ID == g.Self.ID }

func (g *Group) poll(ctx context.Context) error {
	store := fleet.Of(g.app) // a datasource may bring one later
	if store == nil {
		return nil
	}
	beating := false
	r, err := update(ctx, store, func(r *roster) bool {
		if beating = time.Since(g.beatAt) >= beatEvery || !slices.ContainsFunc(r.Members, g.isSelf); beating {
			g.renew(r)
		}
		return beating
	})
	if err != nil {
		return err
	}
	if beating {
		g.beatAt = time.Now()
	}
	g.noteBeats(r)
	return g.answerNew(ctx, store, r.Questions)
}

// renew adds this node's beat, and drops the nodes that have gone and the questions that are old.
func (g *Group) renew(r *roster) {
	r.Members = slices.DeleteFunc(r.Members, func(m member) bool {
		last, ok := g.heard[m.ID]
		return ok && last.count == m.Beats && time.Since(last.at) >= goneAfter
	})
	if i := slices.IndexFunc(r.Members, g.isSelf); i >= 0 {
		r.Members[i].Beats++
	} else {
		r.Members = append(r.Members[max(0, len(r.Members)+1-maxMembers):], member{Node: g.Self})
	}
	if time.Since(g.askedAt) >= busyFor {
		r.Questions = slices.DeleteFunc(r.Questions, func(q question) bool { return slices.Contains(g.answered, q) })
	}
}

func (g *Group) noteBeats(r roster) {
	heard, silent := map[string]beat{}, map[string]bool{}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, m := range r.Members {
		if last, ok := g.heard[m.ID]; ok && last.count == m.Beats {
			heard[m.ID], silent[m.ID] = last, g.silent[m.ID]
		} else {
			heard[m.ID] = beat{m.Beats, time.Now()}
		}
	}
	g.heard, g.silent = heard, silent
}

// answerNew gives one answer to all the questions on a topic.
func (g *Group) answerNew(ctx context.Context, store fleet.Store, questions []question) error {
	done := map[string]bool{}
	for _, q := range slices.Backward(questions) {
		if slices.Contains(g.answered, q) {
			continue
		}
		if g.askedAt = time.Now(); q.From == g.Self.ID || done[q.Topic] {
			continue
		}
		a := answer{Body: g.answer(ctx, q.Topic)}
		for _, same := range questions {
			if same.Topic == q.Topic {
				a.To = append(a.To, same.ID)
			}
		}
		if err := a.put(ctx, store, g.Self.ID, q.Topic); err != nil {
			return err
		}
		done[q.Topic] = true
	}
	g.answered = questions
	return nil
}
