package auth

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/vary"
)

// verdictDimension is what a directive reports to a cache: all callers who pass the check share a
// result.
func verdictDimension(perms, roles []string) vary.Dimension {
	return vary.Dimension{
		Name: fmt.Sprintf("auth perm=%q role=%q", perms, roles),
		Of: func(ctx context.Context) (string, error) {
			c := weft.CallerFrom(ctx)
			return verdict(check(&c, perms, roles)), nil
		},
	}
}

func verdict(refusal error) string {
	if refusal == nil {
		return "passed"
	}
	return string(weft.CodeOf(refusal))
}

// grantsDimension is what the Require functions report to a cache. They may ask for names made at run
// time, and a dimension for each would grow without bound. So a result is shared by callers who hold
// the same roles and permissions.
func grantsDimension() vary.Dimension {
	return vary.Dimension{Name: "auth", Of: func(ctx context.Context) (string, error) {
		c := weft.CallerFrom(ctx)
		return grants(&c), nil
	}}
}

func grants(c *weft.Caller) string {
	switch {
	case c.System:
		return "system"
	case c.User == "":
		return "anonymous"
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q", sorted(c.Perms), sorted(c.Roles)))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}
