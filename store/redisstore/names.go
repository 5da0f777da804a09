package redisstore

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/cache/driver"
)

// Each key is APP:weft:, one of these, and the rest. The number is the version of
// that kind's names and values, so a change to one kind does not make nodes forget
// the others.
const (
	cacheKind  = "cache1:"
	limitKind  = "limit1:"
	dedupeKind = "dedupe1:"
	markKind   = "mark1:"
	stateKind  = "state1:"
)

// The cache's keys, after their kind:
//
//	{CACHE:KEY}:stamp       a token that each eviction of the key replaces
//	{CACHE:KEY}:COPY        an entry: the stamp and generation it was loaded under, then its data
//	{CACHE:KEY}:COPY:lease  held by the node that is loading that entry
//	plain:{NAME}:stamp      the stamp and lease of a handler's key
//	generation:CACHE        a token that each clearing replaces
//	evictions               a stream of the last few seconds' evictions
//	histories               the masters' replication ids, when a node last looked
//
// An entry counts only while both its tokens are current. So one write evicts
// any number of copies, and a token that Redis loses can only cause misses.

var nameEscaper = strings.NewReplacer("%", "%25", ":", "%3A", "{", "%7B", "}", "%7D")

// names are the keys of one entry. The braces keep them in one Cluster slot.
type names struct{ stamp, entry, stem string }

func (n names) lease() string { return n.stem + ":lease" }

func (t *tier) names(cacheName string, ref driver.Ref) names {
	if ref.Plain != "" {
		stem := t.prefix + cacheKind + "plain:" + t.inSlotOf(ref.Plain)
		return names{stem + ":stamp", ref.Plain, stem}
	}
	cacheName = nameEscaper.Replace(cacheName)
	entry := t.prefix + cacheKind + "{" + cacheName + ":" + ref.Key + "}:" + ref.Copy
	return names{entry[:len(entry)-len(ref.Copy)] + "stamp", entry, entry}
}

func (t *tier) generationKey(cacheName string) string {
	return t.prefix + cacheKind + "generation:" + cacheName
}

func (t *tier) streamKey() string { return t.prefix + cacheKind + "evictions" }

func (t *tier) historiesKey() string { return t.prefix + cacheKind + "histories" }

// stampedBy returns the handlers' keys whose stamp the given key is, if any.
func (t *tier) stampedBy(key string) []string {
	rest, ok := strings.CutPrefix(key, t.prefix+cacheKind+"plain:")
	tagged, isStamp := strings.CutSuffix(rest, ":stamp")
	if !ok || !isStamp {
		return nil
	}
	tag, afterTag, _ := strings.Cut(strings.TrimPrefix(tagged, "{"), "}")
	return slices.DeleteFunc([]string{tagged, tag, afterTag}, func(name string) bool { return t.inSlotOf(name) != tagged })
}

// inSlotOf returns text that holds key, and whose hash tag is in key's slot.
func (s *server) inSlotOf(key string) string {
	if !strings.Contains(key, "}") {
		return "{" + key + "}"
	}
	if _, rest, ok := strings.Cut(key, "{"); ok && strings.Index(rest, "}") > 0 {
		return key // it has a tag of its own
	}
	slot := func(key string) uint16 {
		command := s.client.B().Get().Key(key).Build()
		return command.Slot()
	}
	for n, want := 0, slot(key); ; n++ { // no tag can spell it, but some number is in its slot
		if tag := strconv.Itoa(n); slot(tag) == want {
			return "{" + tag + "}" + key
		}
	}
}
