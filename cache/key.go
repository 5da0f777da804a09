package cache

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/weft/weft/key"
)

// checkKey reports what is wrong with the key of a method whose arguments are A.
// Doubled braces, a habit from other template languages, would give all its
// calls one entry.
func checkKey[A, In any](template key.Template[In]) error {
	args := reflect.TypeFor[A]()
	hasParameters := args.Kind() != reflect.Struct || args.NumField() > 0
	if text, ok := template.Constant(); ok && hasParameters && strings.ContainsAny(text, "{}") {
		return fmt.Errorf(`every call would have the key %q, as doubled braces are text; write single ones, as in key="{id}"`, text)
	}
	return template.Err()
}
