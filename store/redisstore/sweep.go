package redisstore

import (
	"context"
	"slices"
	"strings"

	"github.com/redis/rueidis"

	"github.com/weft/weft/cache/driver"
)

// scanPage is about how many keys Redis looks at in one step of a scan.
const scanPage = 2000

// sweep drops a handler's keys. Others write those too, so only a scan finds all.
// Their entries cannot hold a generation, so it also voids their stamps, which
// keeps out a load that is under way however late it arrives.
func (t *tier) sweep(ctx context.Context, p driver.Pattern) error {
	foreign := func(key string) bool {
		rest, ok := strings.CutPrefix(key, p.Prefix)
		// A short prefix may match weft's own keys too.
		return !ok || !strings.HasSuffix(rest, p.Suffix) || strings.HasPrefix(key, t.prefix)
	}
	return t.scan(ctx, "*"+literal(p.Prefix)+"*"+literal(p.Suffix)+"*", func(ctx context.Context, keys []string) error {
		var calls []call
		for _, key := range keys {
			for _, name := range slices.DeleteFunc(t.stampedBy(key), foreign) {
				calls = append(calls, call{voidScript, []string{key, name}, []string{newToken()}})
			}
		}
		if _, err := t.run(ctx, calls...); err != nil {
			return err
		}
		return t.unlink(ctx, slices.DeleteFunc(keys, foreign))
	})
}

// literal returns the pattern that only the text matches.
func literal(text string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace(text)
}

// scan visits each key that matches, at least once.
func (s *server) scan(ctx context.Context, match string, visit func(context.Context, []string) error) error {
	masters, err := s.allMasters(ctx)
	if err != nil {
		return err
	}
	if s.isCluster() { // a resharding may move a key to a master that has been scanned
		masters = slices.Repeat(masters, 2)
	}
	for _, node := range masters {
		for page, more := (rueidis.ScanEntry{}), true; more; more = page.Cursor != 0 {
			reply := s.ask(ctx, node, node.B().Scan().Cursor(page.Cursor).Match(match).Count(scanPage).Build())
			if page, err = reply.AsScanEntry(); err == nil {
				err = visit(ctx, page.Elements)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// unlink names one key in each command, as they may be in different slots.
func (s *server) unlink(ctx context.Context, keys []string) error {
	commands := make([]rueidis.Completed, len(keys))
	for i, key := range keys {
		commands[i] = s.client.B().Unlink().Key(key).Build()
	}
	_, err := s.do(ctx, commands...)
	return err
}
