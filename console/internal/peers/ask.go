package peers

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weft/weft/fleet"
	"github.com/weft/weft/internal/tasks"
)

const (
	answerWait = 2 * idlePoll
	silentWait = 2 * busyPoll // for a node that missed its last question, so that a crash slows one page only
	checkEvery = 100 * time.Millisecond
)

// A Reply is what another node has said. It has no Body if the node was not asked, or did not answer in time.
type Reply struct {
	Node
	Body []byte
}

// Ask lists the other nodes, with the answers of those that are wanted. An App without a shared store has none.
func (g *Group) Ask(ctx context.Context, topic string, wanted func(Node) bool) ([]Reply, error) {
	g.mu.Lock()
	failure := g.failure
	g.mu.Unlock()
	store := fleet.Of(g.app)
	switch {
	case store == nil || errors.Is(failure, errors.ErrUnsupported):
		return nil, nil
	case failure != nil: // an outage is when the console must not be slow
		return nil, failure
	}
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	q := question{newID(), g.Self.ID, topic}
	r, err := update(ctx, store, func(r *roster) bool {
		r.Questions = append(r.Questions[max(0, len(r.Questions)+1-maxQuestions):], q)
		return slices.ContainsFunc(r.Members, func(m member) bool { return !g.isSelf(m) && wanted(m.Node) })
	})
	if err != nil {
		return nil, err
	}
	var replies []Reply
	for _, m := range slices.DeleteFunc(r.Members, g.isSelf) {
		replies = append(replies, Reply{Node: m.Node})
	}
	g.collect(ctx, store, q, replies, wanted)
	return replies, nil
}

func (g *Group) collect(ctx context.Context, store fleet.Store, q question, replies []Reply, wanted func(Node) bool) {
	var pending []*Reply
	for i := range replies {
		if wanted(replies[i].Node) {
			pending = append(pending, &replies[i])
		}
	}
	for began := time.Now(); len(pending) > 0 && tasks.Sleep(ctx, checkEvery); {
		pending = slices.DeleteFunc(pending, func(r *Reply) bool {
			if ctx.Err() == nil {
				r.Body = answerTo(ctx, store, r.ID, q)
			}
			g.mu.Lock()
			defer g.mu.Unlock()
			if r.Body != nil {
				delete(g.silent, r.ID)
			}
			return r.Body != nil || g.silent[r.ID] && time.Since(began) >= silentWait
		})
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		g.mu.Lock()
		defer g.mu.Unlock()
		for _, r := range pending {
			g.silent[r.ID] = true
		}
	}
}
