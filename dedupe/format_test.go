package dedupe_test

import (
	"encoding/hex"
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/weft/weft/dedupe"
)

// Records outlive a deployment, so every later version must find and open
// these. Never change them.
var format1 = map[string]string{
	"0rIa54-S-DkRLN81UnLnSsLi": "3172a11e59a4a2f86420b2a91499940c443576f10bce63b6ed0294c230e7d8e2b4d5",
	"BYfCODcHDTKbCJRo7w5hb83r": "316482836c02d882706491887b69f768b3b8",
	"RLDBj_OMqoyqhd6LkEeyJ5en": "3164b97fdd16b13a1ffbd2c61bd7f82c68935723c18bac67516c01bc265feac8c307d0bb9051c1dd1498556c669da067238f6759a91f7308fc",
	"TiT55VQ6Nrdxotp_sEOkyod2": "31646e953e8abc7c7448711bd0fd48ec31458fb821d8338496f5e605737a02a160d312b9afb411073c1d73b3a232060edf134d12a9196cbb2a8a521c",
	"d86f72Zje8ptIbCigMsZX2NX": "31640b9e489c16f9670d850625afa9fd4d43abd64a25c443bf382ad26fc66fdb5c56f7a1c5831259d5bc40e62c06e1bad275f170ac489a780807ae3eff2d",
}

func TestFormat1RecordsStillOpen(t *testing.T) {
	type receipt struct {
		Number int64
		Items  []string
		Paid   *bool
	}
	inShop(t, func(r *rig) {
		for key, text := range format1 {
			record, err := hex.DecodeString(text)
			is(r, err, nil)
			_, err = r.Swap(r.Context(), key, "", string(record), time.Hour)
			is(r, err, nil)
		}
		g := newGuard(r, r.app)

		_, result, err := g.Begin(ann, dedupe.Submission{Key: "bytes", Fingerprint: "250"})
		if is(r, err, nil); string(result) != "201 Created" {
			r.Errorf("got %q", result)
		}
		_, _, err = g.Begin(ann, dedupe.Submission{Key: "bytes", Fingerprint: "999"})
		is(r, err, dedupe.ErrKeyReused)
		is(r, g.Do(ann, dedupe.Submission{Key: "running"}, nothing), dedupe.ErrInProgress)
		is(r, g.Do(from("192.0.2.1"), dedupe.Submission{Key: "done"}, nothing), dedupe.ErrDuplicate)
		got, err := replay(r, g, "typed", receipt{})
		if is(r, err, nil); !reflect.DeepEqual(got, receipt{7, []string{"茶"}, new(true)}) {
			r.Errorf("got %+v", got)
		}
		r.gives(1)(r.Pay(ann, "t1", 250))
		if r.runs.Load() != 0 {
			r.Error("the directive did not find its record")
		}
	})
}

// document had to marshal itself when interfaces could not be stored.
type document struct{ Body any }

func (d document) MarshalBinary() ([]byte, error)     { return json.Marshal(d.Body) }
func (d *document) UnmarshalBinary(data []byte) error { return json.Unmarshal(data, &d.Body) }

func TestFormat1ResultThatMarshaledItselfIsReplayed(t *testing.T) {
	inShop(t, func(r *rig) {
		stored, err := hex.DecodeString("c7cf10d571e1c979055b312e355d")
		is(r, err, nil)
		g := newGuard(r, r.app)
		attempt, _, err := g.Begin(ann, dedupe.Submission{Key: "old"})
		is(r, err, nil)
		attempt.Succeed(ann, stored)

		got, err := replay(r, g, "old", document{})
		if is(r, err, nil); !reflect.DeepEqual(got, document{[]any{1.5}}) {
			r.Errorf("got %+v", got)
		}
	})
}
