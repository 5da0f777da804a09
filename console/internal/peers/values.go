package peers

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/fleet"
)

// MaxAnswer bounds the bytes of an answer.
const MaxAnswer = 512 << 10

const (
	// The names of the values hold their format's version, so nodes of two versions do not meet.
	rosterName   = "console:1:nodes"
	answerPrefix = "console:1:answer:"

	answerLifetime = 15 * time.Second
	maxMembers     = 256
	maxQuestions   = 32
)

type roster struct {
	Members   []member   `json:"members"`
	Questions []question `json:"questions,omitempty"` // the oldest first
}

type member struct {
	Node
	Beats int `json:"beats"`
}

type question struct {
	ID    string `json:"id"`
	From  string `json:"from"`
	Topic string `json:"topic"`
}

// update reads the roster, and stores it if change reports true. change may be called again.
func update(ctx context.Context, store fleet.Store, change func(*roster) bool) (roster, error) {
	old, err := fleet.Load(ctx, store, rosterName)
	for ; err == nil; err = ctx.Err() {
		var r roster
		if json.Unmarshal([]byte(old), &r) != nil {
			r = roster{} // each node adds itself again
		}
		if !change(&r) {
			return r, nil
		}
		next, _ := json.Marshal(r) // it is plain data
		found, err := store.Swap(ctx, rosterName, old, string(next), goneAfter)
		if err != nil || found == old {
			return r, err
		}
		old = found
	}
	return roster{}, err
}

type answer struct {
	To   []string `json:"to"` // the ids of questions
	Body []byte   `json:"body"`
}

func answerName(node, topic string) string {
	return fmt.Sprintf("%s%s:%.12x", answerPrefix, node, sha256.Sum256([]byte(topic)))
}

// put replaces the node's last answer, which nobody else writes.
func (a answer) put(ctx context.Context, store fleet.Store, node, topic string) error {
	next, _ := json.Marshal(a) // it is plain data
	for old := ""; ; {
		found, err := store.Swap(ctx, answerName(node, topic), old, string(next), answerLifetime)
		if err != nil || found == old {
			return err
		}
		old = found
	}
}

// answerTo returns nil unless the node has answered q.
func answerTo(ctx context.Context, store fleet.Store, node string, q question) []byte {
	var a answer
	text, err := fleet.Load(ctx, store, answerName(node, q.Topic))
	if err != nil || json.Unmarshal([]byte(text), &a) != nil || !slices.Contains(a.To, q.ID) {
		return nil
	}
	return a.Body
}
