package key_test

import (
	"context"
	"strings"
	"testing"

	"github.com/weft/weft/key"
)

func TestTypedTextFitsOnlyIfTheFormCouldGiveIt(t *testing.T) {
	type in struct {
		id   *int
		name string
		all  bool
	}
	form := key.New[in](key.Text("user."), key.Value(func(_ context.Context, v in) *int { return v.id }),
		key.Value(func(_ context.Context, v in) string { return v.name }), key.Value(func(_ context.Context, v in) bool { return v.all })).Form
	for _, v := range []in{{}, {new(-7), "张 伟:%\n", true}, {new(0), strings.Repeat("长", 200), false}} {
		if text, err := form.Key(t.Context(), &v); err != nil || !form.Fits(text) {
			t.Errorf("the form's own key %q does not fit: %v", text, err)
		}
	}
	for _, text := range []string{"", "42", "userX1:a:true", "user.01:a:true", "user.１:a:true", "user.1:a b:true", "user.1:%41:true", "user.1:a:1", "user.1:a:true:", "user.99999999999999999999:a:true"} {
		if form.Fits(text) {
			t.Errorf("%q fits", text)
		}
	}
}
