package value

import (
	"fmt"
	"io"
	"reflect"
)

// A messageType reaches protobuf through a generated message's own methods, so that
// this module does not require it. Each name that MethodByName gets is a constant,
// or else the linker would keep every method in the program.
type messageType struct {
	protoReflect reflect.Value // a func(*T) protoreflect.Message
	methods      reflect.Value // a protoiface.Methods
}

// These are protoiface.MarshalInputFlags.
const (
	deterministic uint8 = 1 << iota
	useCachedSize
)

func newMessageType(typ reflect.Type) *messageType {
	method, _ := reflect.PointerTo(typ).MethodByName("ProtoReflect")
	m := &messageType{protoReflect: method.Func}
	m.methods = call(m.of(reflect.New(typ).Elem()).MethodByName("ProtoMethods")).Elem()
	return m
}

func call(fn reflect.Value, args ...reflect.Value) reflect.Value { return fn.Call(args)[0] }

// of returns the protoreflect.Message of the addressable v.
func (m *messageType) of(v reflect.Value) reflect.Value { return call(m.protoReflect, v.Addr()) }

type input map[string]reflect.Value

// run calls one of the protoiface.Methods, with those of the fields that its input has.
func (m *messageType) run(name string, fields input) (reflect.Value, error) {
	fn := m.methods.FieldByName(name)
	in := reflect.New(fn.Type().In(0)).Elem()
	for name, v := range fields {
		if field := in.FieldByName(name); field.IsValid() {
			field.Set(v)
		}
	}
	out := fn.Call([]reflect.Value{in})
	err, _ := reflect.TypeAssert[error](out[len(out)-1])
	return out[0], err
}

func (m *messageType) copy(v, original reflect.Value) {
	v.SetZero()
	_, _ = m.run("Merge", input{"Source": m.of(original), "Destination": m.of(v)}) // it has no error
}

func (m *messageType) size(v reflect.Value) int {
	out, _ := m.run("Size", input{"Message": m.of(v), "Flags": reflect.ValueOf(deterministic)})
	return int(out.FieldByName("Size").Int())
}

func (m *messageType) marshal(v reflect.Value) ([]byte, error) {
	buf := make([]byte, 0, m.size(v))
	out, err := m.run("Marshal", input{
		"Message": m.of(v), "Buf": reflect.ValueOf(buf), "Flags": reflect.ValueOf(deterministic | useCachedSize),
	})
	return out.FieldByName("Buf").Bytes(), err
}

func (m *messageType) unmarshal(v reflect.Value, data []byte) (err error) {
	defer func() {
		if r := recover(); r != nil { // an extension needs protobuf's registry, which no method gives
			err = fmt.Errorf("%v cannot be decoded, as happens if it has an extension: %v", v.Type(), r)
		}
	}()
	_, err = m.run("Unmarshal", input{"Message": m.of(v), "Buf": reflect.ValueOf(data), "Depth": reflect.ValueOf(maxDepth)})
	return err
}

// describeMessage writes the fields of a protoreflect.MessageDescriptor.
func describeMessage(w io.Writer, d reflect.Value, seen map[any]bool) {
	if d.IsNil() || seen[d.Interface()] {
		return
	}
	seen[d.Interface()] = true
	fields := call(d.MethodByName("Fields"))
	for i := range int(call(fields.MethodByName("Len")).Int()) {
		f := call(fields.MethodByName("Get"), reflect.ValueOf(i))
		_, _ = fmt.Fprintln(w, call(f.MethodByName("FullName")), call(f.MethodByName("Number")), call(f.MethodByName("Kind")),
			call(f.MethodByName("Cardinality")), call(f.MethodByName("HasPresence")))
		for _, related := range []reflect.Value{call(f.MethodByName("ContainingOneof")), call(f.MethodByName("Enum")), call(f.MethodByName("Message"))} {
			if !related.IsNil() {
				_, _ = fmt.Fprintln(w, call(related.MethodByName("FullName")))
			}
		}
		describeMessage(w, call(f.MethodByName("Message")), seen)
	}
}
