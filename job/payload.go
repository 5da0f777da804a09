package job

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/redact"
)

const (
	formatVersion = 1
	// MaxPayload bounds a job's arguments and caller together, as JSON.
	MaxPayload = 1 << 20
	// maxShown bounds the arguments, and the error, in a [Failure] or a list.
	maxShown = 2000
)

// A payload is the stored form of a job.
type payload struct {
	omit *weft.Secrets // of its definition

	Version int                        `json:"version"`
	ID      string                     `json:"id"`
	Due     time.Time                  `json:"due"`
	Args    map[string]json.RawMessage `json:"args"` // by the names of the parameters
	Call    call                       `json:"call"`
}

// A call is stored as one string that holds JSON, since River indexes each value of a payload.
type call weft.Envelope

func (c call) MarshalText() ([]byte, error) { return json.Marshal(weft.Envelope(c)) }

func (c *call) UnmarshalText(text []byte) error { return json.Unmarshal(text, (*weft.Envelope)(c)) }

// check refuses what JSON would turn into another tenant, user, right or database.
func (c call) check() error {
	texts := slices.Concat([]string{c.Caller.Tenant, c.Caller.User, c.Partition}, c.Caller.Roles, c.Caller.Perms, slices.Collect(maps.Values(c.Carried)))
	if slices.ContainsFunc(texts, func(text string) bool { return !utf8.ValidString(text) }) {
		return errors.New("the caller cannot be stored: its tenant, user, rights or route are not UTF-8")
	}
	return nil
}

func encode(v any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSpace(text.Bytes()), err
}

func decodePayload(data []byte) (p payload, err error) {
	if err = json.Unmarshal(data, &p); err != nil || p.Version != formatVersion {
		return p, errors.Join(fmt.Errorf("it is stored in format %d, and this weft reads format %d", p.Version, formatVersion), err)
	}
	return p, nil
}

// describe returns the arguments and the error without secrets. If args is nil, their types cannot
// say what is secret, so only their names are shown.
func (p *payload) describe(args any, err error) (argsText, errText string) {
	if args == nil {
		masked := map[string]string{}
		for name := range p.Args {
			masked[name] = redact.Mask
		}
		args = masked
	}
	var r redact.Redactor
	if p.omit != nil {
		r.Omit = redact.NewNames(p.omit.Names...)
	}
	if argsText = r.JSON(args, maxShown); err != nil {
		errText = r.Error(err, maxShown)
	}
	return argsText, errText
}
