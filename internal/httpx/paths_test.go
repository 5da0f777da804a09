package httpx

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
)

func TestPaths(t *testing.T) {
	for _, c := range []struct {
		pattern, target string
		covers, exempts bool
	}{
		{"/a", "/a/", true, true},
		{"/a", "/ab", false, false},
		{"/", "/", true, true},
		{"/a/**", "/a", true, true},
		{"/a/**/z", "/a/z/b/z", true, true},
		{"/a/**/z", "/a/z/b", false, false},
		{"/**/*.p?g", "/a/b/头像.png", true, true},
		{"/a/{id}/[x]", "/a/7/[x]", true, true},
		{"/公告/*", "/%e5%85%ac%e5%91%8a/1", true, false},
		{"/a/:id", "/a/7", true, true},
		{"/a/{rest...}", "/a/b/c", true, true},
		{"/a/{$}", "/a/", true, true},
		{"/a/{$}", "/a/b", false, false},
		{"/a/", "/a/b/c", true, false},
		{"/a/*", "/a/b/c", true, false},
		{"/a/**", "/A/b", true, false},
		{"/a/**", "/%61/b", true, false},
		{"/a/**", "//a/b", true, false},
		{"/a/**", "/b/../a/c", true, false},
		{"/a/**", "/a/../b", true, false},
		{"/a/**", "/b/..%5Ca", true, false},
		{"/a/b", "/a%2Fb", true, false},
		{"/a/*/c", "/a/x%2Fy/c", true, false},
	} {
		paths, err := ParsePaths([]string{c.pattern})
		r := httptest.NewRequest(http.MethodGet, c.target, nil)
		if err != nil || paths.Covers(r) != c.covers || paths.Exempts(r) != c.exempts {
			t.Errorf("%+v: got covers %t, exempts %t, error %v", c, paths.Covers(r), paths.Exempts(r), err)
		}
	}
}

func FuzzWhatIsExemptIsCovered(f *testing.F) {
	f.Add("/a/**/b*/?", "/a/x/bb/c")
	f.Add("/../*", "/./[")
	f.Fuzz(func(t *testing.T, pattern, path string) {
		paths, err := ParsePaths([]string{pattern})
		r := &http.Request{URL: &url.URL{Path: path}}
		if err == nil && isASCII(pattern+path) && paths.Exempts(r) && !paths.Covers(r) {
			t.Errorf("%q exempts %q, but does not cover it", pattern, path)
		}
	})
}

func isASCII(s string) bool {
	for _, r := range s {
		if r > '~' {
			return false
		}
	}
	return true
}
