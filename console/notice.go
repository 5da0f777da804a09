package console

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/weft/weft/internal/redact"
)

// An outcome says what an action has done.
type outcome string

var outcomes = map[outcome]string{
	"evicted":   "The key was evicted, if it was there.",
	"cleared":   "The cache was cleared.",
	"succeeded": "The job ran, and succeeded.",
	"running":   "The job began, and was still running after three seconds.",
	"paused":    "The job was paused.",
	"resumed":   "The job was resumed.",
	"retried":   "The job was made ready to run again.",
	"cancelled": "The job was cancelled. An attempt that had begun may still finish.",
	"replayed":  "The records that this node had set aside were stored.",
	"nothing":   "This node had no record set aside.",
}

// A notice tells the page that follows an action how that went. It travels in a cookie, which
// that page deletes. So no link can bring one, Back and Reload show none, and any node can show it.
type notice struct {
	For   string  `json:"for"` // a digest of the page's address, since other tabs get the cookie too
	Node  string  `json:"node"`
	Done  outcome `json:"done,omitempty"`
	Error string  `json:"error,omitempty"`
}

const (
	noticeCookie   = "weft_notice"
	noticeLifetime = 60  // seconds
	maxNoticeError = 400 // bytes, each of which may take eight of a cookie's 4,096
)

func (v *visit) address() string { return v.page.Name + "?" + v.query.Encode() }

func (v *visit) digest() string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(v.address()))) }

// leave sends the browser back to its page, with a notice.
func (v *visit) leave(n notice) {
	n.For, n.Error = v.digest(), redact.Text(n.Error, maxNoticeError)
	data, _ := json.Marshal(n) // it is plain data
	v.setNoticeCookie(base64.RawURLEncoding.EncodeToString(data), noticeLifetime)
	redirect(v.w, v.address())
}

// takeNotice returns the zero notice if none was left for this page.
func (v *visit) takeNotice() (n notice) {
	cookie, err := v.r.Cookie(noticeCookie)
	if err != nil || v.r.Method != http.MethodGet {
		return notice{}
	}
	data, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil || json.Unmarshal(data, &n) != nil || n.For != v.digest() {
		return notice{}
	}
	v.setNoticeCookie("", -1)
	return n
}

// setNoticeCookie gives no path, so the browser takes the console's, under whatever prefix it sees that.
func (v *visit) setNoticeCookie(value string, maxAge int) {
	http.SetCookie(v.w, &http.Cookie{Name: noticeCookie, Value: value, MaxAge: maxAge, HttpOnly: true, Secure: v.r.TLS != nil, SameSite: http.SameSiteStrictMode})
}
