package cache

import (
	"encoding/json"
	"strings"
)

// JSONHandler takes methods with type=json. It stores a result as encoding/json
// writes it, under the key APP:CACHE:KEY. So a hit has only what JSON keeps.
type JSONHandler struct{}

// Handles implements [Handler].
func (JSONHandler) Handles(m *Method) bool { return m.Type == "json" }

// Key implements [Handler].
func (JSONHandler) Key(m *Method, key string) string {
	// Or else the keys of the cache "a:b" would be among those of "a".
	name := strings.ReplaceAll(strings.ReplaceAll(m.Cache, "%", "%25"), ":", "%3A")
	return m.App + ":" + name + ":" + key
}

// Encode implements [Handler].
func (JSONHandler) Encode(_ *Method, result any) ([]byte, error) { return json.Marshal(result) }

// Decode implements [Handler].
func (JSONHandler) Decode(_ *Method, content []byte, result any) error {
	return json.Unmarshal(content, result)
}
