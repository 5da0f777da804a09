// Package protobuf checks what the published module does with protobuf messages,
// which it cannot import.
package protobuf

import (
	"context"
	"sync/atomic"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/weft/weft"
)

//go:generate go tool weft gen

// A Row has a JSON column.
type Row struct {
	Run      int64
	Settings map[string]any
}

// A Service has messages and interfaces as parameters and results. Each result has
// the number of the run that made it.
type Service struct {
	weft serviceWeft
	runs *atomic.Int64
}

// New returns a woven Service.
func New(app *weft.App, runs *atomic.Int64) (*Service, error) {
	s := &Service{runs: runs}
	return s, s.weave(app)
}

func (s *Service) message(...any) (*wrapperspb.Int64Value, error) {
	return wrapperspb.Int64(s.runs.Add(1)), nil
}

func (s *Service) row(settings *structpb.Struct) (Row, error) {
	return Row{s.runs.Add(1), settings.AsMap()}, nil
}

//weft:dedupe replay=1h
func (s *Service) doSubmit(_ context.Context, request *structpb.Struct) (*wrapperspb.Int64Value, error) {
	return s.message(request)
}

//weft:dedupe key="{token}" replay=1h
func (s *Service) doPay(_ context.Context, token string, request *structpb.Struct) (*wrapperspb.Int64Value, error) {
	return s.message(token, request)
}

//weft:dedupe key="{id}" replay=1h
func (s *Service) doEcho(_ context.Context, id proto.Message, content any) (any, error) {
	run, err := s.message(id)
	return []any{run.GetValue(), content}, err
}

//weft:dedupe key="{token}" replay=1h
func (s *Service) doSend(_ context.Context, token string) (proto.Message, error) {
	return s.message(token)
}

//weft:cache name=messages ttl=1h shared=true
func (s *Service) doFind(_ context.Context, query *structpb.Struct) (*wrapperspb.Int64Value, error) {
	return s.message(query)
}

//weft:cache name=remoteMessages ttl=1h shared=true local=false
func (s *Service) doFindRemote(_ context.Context, query *structpb.Struct) (*wrapperspb.Int64Value, error) {
	return s.message(query)
}

//weft:cache name=rows ttl=1h shared=true
func (s *Service) doRow(_ context.Context, query *structpb.Struct) (Row, error) { return s.row(query) }

//weft:cache name=remoteRows ttl=1h shared=true local=false
func (s *Service) doRowRemote(_ context.Context, query *structpb.Struct) (Row, error) {
	return s.row(query)
}

// A pinned record depends on the signature of Charge.
//
//weft:dedupe key="{token}" replay=1h
func (s *Service) doCharge(_ context.Context, token string, cents *wrapperspb.Int64Value) (int64, error) {
	run, err := s.message(token, cents)
	return run.GetValue(), err
}
