package guards_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	pb "buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"github.com/go-playground/validator/v10"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/weft/weft"
	"github.com/weft/weft/validate"
	"github.com/weft/weft/wefttest"
)

func wantFields(t *testing.T, err error, want ...weft.FieldError) {
	t.Helper()
	if e, ok := errors.AsType[*weft.Error](err); !ok || e.Code != weft.Invalid || !slices.Equal(e.Fields, want) {
		t.Errorf("got %#v, want the fields %q", err, want)
	}
}

func TestValidatorsFieldsHaveTheNamesThatClientsUse(t *testing.T) {
	type Audited struct {
		By string `json:"by" validate:"required"`
	}
	type line struct {
		Count int `json:"count,omitempty" form:"n" validate:"min=1"`
	}
	type order struct {
		Audited
		Lines []line `json:"lines" form:"l" validate:"dive"`
		Email string `validate:"email"`
	}
	bad := order{Lines: []line{{1}, {0}}, Email: "a secret"}
	err := validate.Do(t.Context(), wefttest.New(t, validate.Use(validator.New().StructCtx)), bad)
	wantFields(t, err,
		weft.FieldError{Field: "by", Message: "by is missing"},
		weft.FieldError{Field: "lines[1].count", Message: "lines[1].count does not meet the rule min=1"},
		weft.FieldError{Field: "Email", Message: "Email does not meet the rule email"})
	if _, ok := errors.AsType[validator.ValidationErrors](err); !ok {
		t.Errorf("%v has lost the library's error", err)
	}

	byForm := validator.New()
	byForm.RegisterTagNameFunc(func(f reflect.StructField) string { return f.Tag.Get("form") })
	wantFields(t, validate.Do(t.Context(), wefttest.New(t, validate.Use(byForm.StructCtx)), []line{{0}}),
		weft.FieldError{Field: "[0].n", Message: "[0].n does not meet the rule min=1"})
}

func TestProtovalidatesViolationsAreFields(t *testing.T) {
	required := &descriptorpb.FieldOptions{}
	proto.SetExtension(required, pb.E_Field, pb.FieldRules_builder{Required: new(true)}.Build())
	field := func(name string, number int32) *descriptorpb.FieldDescriptorProto {
		return &descriptorpb.FieldDescriptorProto{Name: &name, Number: &number, Type: descriptorpb.FieldDescriptorProto_TYPE_STRING.Enum(), Options: required}
	}
	file, err := protodesc.NewFile(&descriptorpb.FileDescriptorProto{
		Name: new("order.proto"), Syntax: new("proto3"),
		MessageType: []*descriptorpb.DescriptorProto{{Name: new("Order"), Field: []*descriptorpb.FieldDescriptorProto{field("item", 1), field("ship_to", 2)}}},
	}, protoregistry.GlobalFiles)
	if err != nil {
		t.Fatal(err)
	}
	app := wefttest.New(t, validate.Use(func(_ context.Context, value any) error { return protovalidate.Validate(value.(proto.Message)) }))
	wantFields(t, validate.Do(t.Context(), app, dynamicpb.NewMessage(file.Messages().Get(0))),
		weft.FieldError{Field: "item", Message: "item: value is required"},
		weft.FieldError{Field: "ship_to", Message: "ship_to: value is required"})
}
