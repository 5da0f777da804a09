package gen_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/gen"
)

// The rule is written once, but gen and weave each describe a type to it in their own way.
func TestGenRefusesTheTypesThatWeaveRefuses(t *testing.T) {
	const both, keyOnly, neither = "true true", "true false", "false false"
	cases := [][2]string{
		{"int", both}, {"any", both}, {"error", both}, {"fmt.Stringer", both}, {"map[any][]*string", both},
		{"time.Time", both}, {"stamp", both}, {"map[struct{ netip.Addr; at stamp }]int", both}, {"*big.Float", both},
		{"*list[int]", both}, {"struct{ _ [0]func() }", both}, {"[]*codec", both}, {"*Message", both}, {"alias", both},
		{"uintptr", keyOnly}, {"*time.Location", keyOnly}, {"unique.Handle[int]", keyOnly}, {"map[[1]*int]int", keyOnly},
		{"func()", neither}, {"[]chan int", neither}, {"unsafe.Pointer", neither}, {"*list[func()]", neither},
		{"struct{ C context.Context }", neither}, {"io.ReadCloser", neither}, {"io.Writer", neither}, {"sync.Locker", neither},
		{"*struct{ sync.Mutex }", neither}, {"*atomic.Int64", neither}, {"*net.TCPConn", neither}, {"reflect.Value", neither},
		{"*embeds", neither}, {"*notMessage", neither},
	}
	const declarations = `package main
import ("context"; "fmt"; "io"; "math/big"; "net"; "net/netip"; "reflect"; "sync"; "sync/atomic"; "time"; "unique"; "unsafe")
type (
	stamp time.Time
	list[T any] struct{ next *list[T]; value T }
	codec struct{ f func() }
	alias = codec
	embeds struct{ codec; g func() }
	MessageState struct{ f func() }
	Message struct{ state MessageState }
	notMessage Message
	methods struct{}
)
func (codec) MarshalBinary() ([]byte, error) { return nil, nil }
func (*codec) UnmarshalBinary([]byte) error { return nil }
func (*Message) ProtoReflect() methods { return methods{} }
func (methods) ProtoMethods() *methods { return &methods{} }
func (methods) Descriptor() *methods { return nil }
`
	generated, plain, calls := declarations+"type S struct{ weft sWeft }\n", declarations, ""
	lines := strings.Count(generated, "\n")
	for i, c := range cases {
		generated += fmt.Sprintf("//weft:cache ttl=1m\nfunc (*S) doM%d(context.Context, %s) (r %[2]s, _ error) { return }\n", i, c[0])
		calls += "print[" + c[0] + "]()\n"
	}
	m := newModule(t)
	m.write("generated/main.go", generated)
	m.write("plain/types.go", plain+"func main() {\n"+calls+"}")
	m.write("plain/print.go", `package main
import ("fmt"; "github.com/weft/weft/dedupe"; "github.com/weft/weft/key")
func print[T any]() { _, err := dedupe.NewReplayer[T](nil); k := key.Of[T](); fmt.Println(k.Err() == nil, err == nil) }`)

	_, err := gen.Run(t.Context(), m.config("./generated"))
	faults, _ := errors.AsType[directive.Errors](err)
	atRunTime := strings.Split(m.goCommand("run", "./plain"), "\n")
	for i, c := range cases {
		var messages string
		for _, f := range faults {
			if f.Pos.Line == lines+2*i+1 {
				messages += f.Msg
			}
		}
		got := fmt.Sprint(!strings.Contains(messages, "part of the key"), !strings.Contains(messages, "cannot store"))
		if got != c[1] || atRunTime[i] != c[1] {
			t.Errorf("%s is fit for a key and a store: %s for gen, %s for weave; want %s", c[0], got, atRunTime[i], c[1])
		}
	}
}
