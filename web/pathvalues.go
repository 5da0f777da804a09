package web

import (
	"net/http"
	"strings"

	"github.com/weft/weft/audit"
)

// withPathValues lets audited methods mask the path's secrets.
func withPathValues(r *http.Request) *http.Request {
	if params := pathValues(r); params != nil {
		return r.WithContext(audit.WithPathValues(r.Context(), params))
	}
	return r
}

// pathValues returns the wildcards of the pattern that r has matched.
func pathValues(r *http.Request) (values map[string]string) {
	for segment := range strings.SplitSeq(r.Pattern, "/") {
		if name, ok := strings.CutPrefix(segment, "{"); ok {
			if values == nil {
				values = map[string]string{}
			}
			name = strings.TrimRight(name, ".}")
			values[name] = r.PathValue(name)
		}
	}
	return values
}
