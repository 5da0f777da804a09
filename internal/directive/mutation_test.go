package directive

import (
	"go/format"
	"strings"
	"testing"
)

var (
	validDirectives = []string{"auth", "auth perm=a:b", `cache.evict key="{id}"`, "tx"}
	remarks         = []string{"", " // staff only", " // 需要登录", " # why", " /* why */"}
	// Each slip is what may stand for one character of "weft:", where $ is that character.
	slips = []string{"$", "", "$$", " $", "$ ", "\t$", "$\u3000", "\u200b$", "$\u00a0", "x", "$x", "x$", ";", ".", "：", "$:", "$/", "3", "upper", "wide", "swap"}
	leads = []string{"//", "// ", "///", "//\t", "// @", "//+", "//\u3000"}
)

// mistype returns a valid directive after one slip, with any lead and remark.
func mistype(directive, remark, lead, slip, at uint8) string {
	word, i := "weft:"+validDirectives[int(directive)%len(validDirectives)], int(at)%len("weft:")
	typed, next := strings.ReplaceAll(slips[int(slip)%len(slips)], "$", word[i:i+1]), i+1
	switch typed {
	case "upper":
		typed = strings.ToUpper(word[i : i+1])
	case "wide":
		typed = string(rune(word[i]) + 'ａ' - 'a')
	case "swap":
		typed, next = word[i+1:i+2]+word[i:i+1], i+2
	}
	return leads[int(lead)%len(leads)] + word[:i] + typed + word[next:] + remarks[int(remark)%len(remarks)]
}

func wantNoComment(t *testing.T, line string) {
	t.Helper()
	src := head + woven + "// Get gets.\n" + line + "\n" + doGet
	formatted, err := format.Source([]byte(src))
	if err != nil {
		t.Fatal(err)
	}
	for _, src := range []string{src, string(formatted)} {
		if _, pkg, faults := scan(t, files{"a.go": src}); faults == nil && len(pkg.Types[0].Bodies[0].Directives) == 0 {
			t.Errorf("%q passes as a comment", line)
			return
		}
	}
}

func FuzzAMistypedDirectiveIsNoComment(f *testing.F) {
	for n := range len(slips) * len("weft:") * len(leads) {
		f.Add(uint8(n), uint8(n/3), uint8(n/len(slips)/5), uint8(n%len(slips)), uint8(n/len(slips)))
	}
	f.Fuzz(func(t *testing.T, directive, remark, lead, slip, at uint8) {
		wantNoComment(t, mistype(directive, remark, lead, slip, at))
	})
}

func TestADirectiveBesideOtherWordsIsNoComment(t *testing.T) {
	for _, comment := range []string{
		"// weft:auth 用户必须登录",
		"// weft:auth 会员专用",
		"// weft:tx 写操作",
		"// Get 查询用户，供后台调用\n// weft:auth 需要登录",
		"// Get signs the user in\n// weft:auth staff only",
		"// weft:auth roles admin",
		"// weft: auth 需要登录",
		"// weft: auth (staff only)",
		"// Get gets a user //weft:auth",
		"// Get gets a user //weft:auth perm=a:b",
		"// Get gets a user. //weft:auth // staff only",
		"// Get 仅供管理员使用 //weft:auth perm=a:b",
		"// Get 查询用户（管理员） //weft:auth",
		"// 查询用户 weft:auth perm=a",
		"// Get 查询用户。weft:auth role=admin",
		"//nolint:all // legacy //weft:auth",
	} {
		if _, _, faults := scan(t, files{"a.go": head + woven + comment + "\n" + doGet}); faults == nil {
			t.Errorf("%q passes silently", comment)
		}
	}
}
