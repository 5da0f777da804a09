package protobuf_test

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/internal/value"
	opaquepb "google.golang.org/protobuf/cmd/protoc-gen-go/testdata/nameclash/test_name_clash_opaque3"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/runtime/protoimpl"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/gofeaturespb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func keyOf[T any](v T) string {
	return string(must(must(value.KeyOf(reflect.TypeFor[T]())).Append(nil, &v)))
}

// copies returns a clone of *p, and what another node decodes.
func copies[T any](t *testing.T, p *T) []*T {
	t.Helper()
	typ, decoded := must(value.Of(reflect.TypeFor[T]())), new(T)
	if err := must(value.Of(reflect.TypeFor[T]())).Decode(string(must(typ.Append(nil, p))), decoded); err != nil {
		t.Fatal(err)
	}
	return []*T{must(typ.Clone(p)).(*T), decoded}
}

func document() *structpb.Struct {
	fields := map[string]any{"list": []any{1.5, "a", nil, map[string]any{"b": true}}}
	for i := range 20 {
		fields[fmt.Sprint(i)] = i
	}
	return must(structpb.NewStruct(fields))
}

func works[M proto.Message](t *testing.T, build func() M, change func(M)) {
	t.Helper()
	original := build()
	for _, copied := range copies(t, &original) {
		if !proto.Equal(*copied, original) || keyOf(*copied) != keyOf(build()) {
			t.Errorf("%v became %v", original, *copied)
		}
		args := value.ArgsOf(reflect.TypeFor[M]())
		before, ok := args.Digest(copied)
		must(proto.Marshal(*copied))
		if after, _ := args.Digest(copied); !ok || after != before {
			t.Errorf("marshalling changed the digest of %v", original)
		}
		change(*copied)
		if after, _ := args.Digest(copied); after == before || keyOf(*copied) == keyOf(original) {
			t.Errorf("%v has the digest or key of %v", *copied, original)
		}
		if !proto.Equal(original, build()) {
			t.Errorf("a %T shares memory with its copy", original)
		}
	}
}

func TestMessagesAreCopiedEncodedAndKeyed(t *testing.T) {
	works(t, document, func(m *structpb.Struct) { m.Fields["list"].GetListValue().Values[0].Kind = &structpb.Value_BoolValue{} })
	works(t, func() *anypb.Any { return must(anypb.New(wrapperspb.String("a"))) }, func(m *anypb.Any) { m.Value[2]++ })
	works(t, func() *opaquepb.M1 {
		return opaquepb.M1_builder{Foo: opaquepb.M0_builder{I1: 1}.Build()}.Build()
	}, func(m *opaquepb.M1) { m.GetFoo().SetI1(2) })
	works(t, func() *timestamppb.Timestamp {
		m := &timestamppb.Timestamp{Seconds: 1}
		m.ProtoReflect().SetUnknown([]byte{15 << 3, 1})
		return m
	}, func(m *timestamppb.Timestamp) { m.ProtoReflect().GetUnknown()[1]++ })
}

func TestMessagesWithinOtherTypes(t *testing.T) {
	type reply struct {
		*wrapperspb.StringValue
		Count   int
		Inline  timestamppb.Timestamp
		List    []*timestamppb.Timestamp
		Message proto.Message
		Any     map[string]any
	}
	original := &reply{
		StringValue: wrapperspb.String("a"), Count: 1, Inline: timestamppb.Timestamp{Nanos: 2}, List: []*timestamppb.Timestamp{nil, {}},
		Message: wrapperspb.String("b"), Any: map[string]any{"a": (*timestamppb.Timestamp)(nil)},
	}
	var readers sync.WaitGroup // as the readers of one cache entry are
	for range 4 {
		readers.Go(func() {
			for _, got := range copies(t, original) {
				if got.Value != "a" || got.Count != 1 || got.Inline.Nanos != 2 || got.List[0] != nil || got.List[1] == nil ||
					!proto.Equal(got.Message, original.Message) || got.Message == original.Message || keyOf(got) != keyOf(original) {
					t.Errorf("got %s, want %s", keyOf(got), keyOf(original))
				}
			}
		})
	}
	readers.Wait()
	if keyOf(original.List[0]) == keyOf(original.List[1]) {
		t.Error("no message and an empty one have one key")
	}
}

func TestAMessageHasASize(t *testing.T) {
	m := wrapperspb.Bytes(make([]byte, 1000))
	if size := must(must(value.Of(reflect.TypeOf(m))).Size(&m, 1<<20)); size < 1000 || size > 3000 {
		t.Errorf("1000 bytes weigh %d", size)
	}
}

func TestAnExtensionIsCopiedButNotDecoded(t *testing.T) {
	m := &descriptorpb.FeatureSet{}
	proto.SetExtension(m, gofeaturespb.E_Go, &gofeaturespb.GoFeatures{LegacyUnmarshalJsonEnum: new(true)})
	typ := must(value.Of(reflect.TypeOf(m)))
	if copied := must(typ.Clone(&m)).(**descriptorpb.FeatureSet); !proto.Equal(*copied, m) {
		t.Errorf("got %v", *copied)
	}
	if err := typ.Decode(string(must(typ.Append(nil, &m))), new(*descriptorpb.FeatureSet)); !strings.Contains(fmt.Sprint(err), "extension") {
		t.Errorf("got error %v", err)
	}
}

func TestADynamicMessageIsRefused(t *testing.T) {
	if _, err := value.Of(reflect.TypeFor[*dynamicpb.Message]()); err == nil {
		t.Error("a type whose zero value has no descriptor is accepted")
	}
}

// deployed is one Go type, whose descriptor the test changes as a deploy would.
type deployed struct{ state protoimpl.MessageState } //nolint:unused // it marks a message

var descriptor protoreflect.MessageDescriptor

func (*deployed) ProtoReflect() protoreflect.Message { return dynamicpb.NewMessage(descriptor) }

func TestFingerprintChangesWithANestedField(t *testing.T) {
	type field = descriptorpb.FieldDescriptorProto
	seen := map[string]bool{}
	for i, change := range []func(*field){
		func(*field) {},
		func(f *field) { f.Name = new("other") },
		func(f *field) { f.Number = new(int32(9)) },
		func(f *field) { f.Type = descriptorpb.FieldDescriptorProto_TYPE_FLOAT.Enum() },
	} {
		file := protodesc.ToFileDescriptorProto(structpb.File_google_protobuf_struct_proto)
		change(file.MessageType[1].Field[1]) // number_value, in a oneof in a map's value
		descriptor = must(protodesc.NewFile(file, nil)).Messages().ByName("Struct")
		fingerprint := must(value.Of(reflect.TypeFor[*deployed]())).Fingerprint()
		if seen[fingerprint] || fingerprint != must(value.Of(reflect.TypeFor[*deployed]())).Fingerprint() {
			t.Errorf("the fingerprint of version %d is an earlier one's, or is not steady", i)
		}
		seen[fingerprint] = true
	}
}
