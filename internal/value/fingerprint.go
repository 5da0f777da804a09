package value

import (
	"crypto/sha256"
	"fmt"
	"io"
	"reflect"
)

// encodingVersion must change with the encoding, so that no build reads another's bytes amiss.
const encodingVersion = 1

// Fingerprint returns eight bytes that change with the encoding's version and with
// the name, kind or order of anything in the type. Otherwise they are the same in
// every build.
func (t *Type) Fingerprint() string { return fingerprint(t.root) }

func fingerprint(p *plan) string {
	hash := sha256.New()
	_, _ = fmt.Fprint(hash, encodingVersion) // a hash cannot fail
	p.describe(hash, map[*plan]int{})
	return string(hash.Sum(nil)[:8])
}

func (p *plan) describe(w io.Writer, seen map[*plan]int) {
	if n, ok := seen[p]; ok {
		_, _ = fmt.Fprintf(w, "#%d", n)
		return
	}
	seen[p] = len(seen)
	_, _ = fmt.Fprintf(w, "(%s %v %d", Name(p.typ), p.typ.Kind(), p.stored)
	defer fmt.Fprint(w, ")") //nolint:errcheck // as above
	if p.stored == marshaled {
		return
	}
	if p.stored == message {
		describeMessage(w, call(p.message.of(reflect.New(p.typ).Elem()).MethodByName("Descriptor")), map[any]bool{})
	}
	for _, inner := range []*plan{p.key, p.elem} {
		if inner != nil {
			inner.describe(w, seen)
		}
	}
	if p.form == array {
		_, _ = fmt.Fprint(w, p.typ.Len())
	}
	for _, f := range p.fields {
		_, _ = fmt.Fprint(w, " ", f.label)
		f.describe(w, seen)
	}
}
