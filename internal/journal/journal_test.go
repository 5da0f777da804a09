package journal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func open(t testing.TB, dir string, o Options) *Journal {
	t.Helper()
	if o.MaxBytes == 0 {
		o.MaxBytes = 1 << 30
	}
	if o.Overflow == nil {
		o.Overflow = func(p []byte) { t.Errorf("overflow of %.20q", p) }
	}
	j, err := Open(dir, o)
	check(t, err)
	t.Cleanup(func() { check(t, j.Close()) })
	return j
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func next(t testing.TB, j *Journal, b *Batch) bool {
	t.Helper()
	found, err := j.Next(b)
	check(t, err)
	return found
}

// drain lands everything.
func drain(t testing.TB, j *Journal) (records []string, damage []Damage) {
	t.Helper()
	for b := new(Batch); next(t, j, b); check(t, j.Done(b)) {
		for _, r := range b.Records {
			records = append(records, string(r))
		}
		for _, d := range b.Damage {
			d.Data = slices.Clone(d.Data)
			damage = append(damage, d)
		}
	}
	if backlog := j.Backlog(); !backlog.Empty || backlog.Records != 0 {
		t.Fatalf("after draining: %+v", backlog)
	}
	return records, damage
}

func segmentOf(records ...string) []byte {
	data := header(headerSize)
	for _, r := range records {
		data = appendFrame(data, []byte(r))
	}
	return data
}

func dirWith(t testing.TB, segment []byte) string {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "0000000000000001.journal"), segment, 0o600))
	return dir
}

func TestConcurrentRecordsOutlastARestartAndAreTrimmed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	j := open(t, dir, Options{MaxBytes: 4 << 20})
	var want []string
	for i := range 4000 {
		want = append(want, fmt.Sprintf("%04d%s", i, strings.Repeat("x", i%700)))
	}
	var wg sync.WaitGroup
	for part := range slices.Chunk(want, 500) {
		wg.Go(func() {
			for _, r := range part {
				j.Append([]byte(r), true)
			}
		})
	}
	wg.Wait()
	check(t, j.Close())
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range append(files, dir) {
		if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}

	j = open(t, dir, Options{Sync: true})
	if got := j.Backlog().Records; got != 4000 {
		t.Errorf("a backlog of %d", got)
	}
	got, damage := drain(t, j)
	if slices.Sort(got); !slices.Equal(got, want) || damage != nil {
		t.Fatalf("%d records, and damage %v", len(got), damage)
	}
	check(t, j.Close())
	if left, _ := filepath.Glob(filepath.Join(dir, "*"+extension)); left != nil {
		t.Errorf("left: %v", left)
	}
}

func TestCallersWhoShareAWriteReturnOnlyAfterIt(t *testing.T) {
	j := open(t, t.TempDir(), Options{})
	var returned atomic.Int64
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			for range 100 {
				j.Append([]byte("record"), true)
				if calls, written := returned.Add(1), j.Backlog().Records; written < calls {
					t.Errorf("%d calls have returned, and %d records are written", calls, written)
					return
				}
			}
		})
	}
	callers.Wait()
}

func TestOnlyWhatMayNotHaveLandedComesAgain(t *testing.T) {
	dir := t.TempDir()
	j := open(t, dir, Options{})
	var batches [3]Batch
	for i, r := range []string{"landed", "out", "overtook"} {
		j.Append([]byte(r), false)
		next(t, j, &batches[i])
	}
	check(t, errors.Join(j.Done(&batches[2]), j.Done(&batches[0]), j.Close()))
	if got, _ := drain(t, open(t, dir, Options{})); !slices.Equal(got, []string{"out", "overtook"}) {
		t.Error(got)
	}
}

func TestAFolderHasOneOwner(t *testing.T) {
	dir := t.TempDir()
	open(t, dir, Options{})
	if _, err := Open(dir, Options{}); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Error(err)
	}
}

func TestATornTailCostsOnlyItsRecord(t *testing.T) {
	whole, kept := segmentOf("one", "two"), len(segmentOf("one"))
	for size := kept + 1; size < len(whole); size++ {
		j := open(t, dirWith(t, whole[:size]), Options{})
		j.Append([]byte("three"), false)
		got, damage := drain(t, j)
		if !slices.Equal(got, []string{"one", "three"}) || len(damage) != 1 || !damage[0].Torn {
			t.Fatalf("cut to %d: %q, %+v", size, got, damage)
		}
	}
}

func TestDamageIsReportedAndWhatFollowsIsKept(t *testing.T) {
	records := []string{"one", "two", "six"}
	for at := range segmentOf(records...) {
		data, want := segmentOf(records...), slices.Clone(records)
		data[at] ^= 0x40
		if at >= headerSize {
			hit := (at - headerSize) / (frameHead + 3)
			want = slices.Delete(want, hit, hit+1)
		}
		got, damage := drain(t, open(t, dirWith(t, data), Options{}))
		if !slices.Equal(got, want) || len(damage) != 1 || damage[0].Offset > int64(at) || damage[0].Data[int64(at)-damage[0].Offset] != data[at] {
			t.Fatalf("at %d: %q, %+v", at, got, damage)
		}
	}
}

func TestACutSegmentIsReported(t *testing.T) {
	j := open(t, t.TempDir(), Options{})
	j.Append([]byte("lost"), false)
	check(t, os.Truncate(j.active.path, 0))
	if got, damage := drain(t, j); got != nil || len(damage) != 1 {
		t.Fatal(got, damage)
	}
	j.Append([]byte("kept"), false)
	if got, _ := drain(t, j); !slices.Equal(got, []string{"kept"}) {
		t.Error(got)
	}
}

func TestADeletedFolderLosesNothingAndIsMadeAndLockedAgain(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "j")
	j := open(t, dir, Options{})
	j.Append([]byte("before"), false)
	check(t, os.RemoveAll(dir))
	if got, damage := drain(t, j); !slices.Equal(got, []string{"before"}) || damage != nil {
		t.Fatal(got, damage)
	}
	j.Append([]byte("after"), false)
	if _, err := Open(dir, Options{}); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("a second journal has opened the folder: %v", err)
	}
	check(t, j.Close())
	if got, _ := drain(t, open(t, dir, Options{})); !slices.Equal(got, []string{"after"}) {
		t.Error(got)
	}
}

func TestALaterFormatIsRefusedAndLeftAlone(t *testing.T) {
	data := segmentOf("one")
	data[len(headerMagic)]++
	binary.BigEndian.PutUint32(data[16:], checksum(data[:16]))
	dir := dirWith(t, data)
	for range 2 { // the lock is released
		if _, err := Open(dir, Options{}); err == nil || !strings.Contains(err.Error(), "format 2") {
			t.Fatal(err)
		}
	}
}

// breakDisk makes writes fail until the returned function is called.
func breakDisk(t *testing.T, j *Journal) (mend func()) {
	j.file.Close()
	check(t, os.Rename(j.dir, j.dir+".away"))
	check(t, os.WriteFile(j.dir, nil, 0o600))
	return func() { check(t, errors.Join(os.Remove(j.dir), os.Rename(j.dir+".away", j.dir))) }
}

func TestRecordsThatTheDiskRefusesAreHeldUntilItRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, overflowed := filepath.Join(t.TempDir(), "j"), 0
		j := open(t, dir, Options{Overflow: func([]byte) { overflowed++ }})
		mend := breakDisk(t, j)
		const count = 300
		for range count {
			j.Append(make([]byte, maxPayload), false)
		}
		time.Sleep(probeEvery)
		if held := j.Backlog().Records; j.Check() == nil || overflowed == 0 || int(held)+overflowed != count {
			t.Fatalf("%d held, %d overflowed, check %v", held, overflowed, j.Check())
		}
		mend()
		time.Sleep(probeEvery)
		check(t, j.Check())
		if j.heldBytes != 0 {
			t.Error("records are still in memory")
		}
		check(t, j.Close())
		if got, _ := drain(t, open(t, dir, Options{})); len(got)+overflowed != count {
			t.Errorf("%d on the disk", len(got))
		}
	})
}

func TestHeldRecordsLandOrOverflowWhileTheDiskStaysBroken(t *testing.T) {
	var overflowed []string
	j := open(t, filepath.Join(t.TempDir(), "j"), Options{Overflow: func(p []byte) { overflowed = append(overflowed, string(p)) }})
	j.Append([]byte("first"), false)
	j.seal()
	drain(t, j) // which deletes the segment while that can be done
	breakDisk(t, j)
	j.Append([]byte("shipped"), false)
	got, _ := drain(t, j)
	j.Append([]byte("held"), false)
	err := j.Close()
	j.Append([]byte("late"), false)
	if !slices.Equal(got, []string{"shipped"}) || !slices.Equal(overflowed, []string{"held", "late"}) || err == nil {
		t.Error(got, overflowed, err)
	}
}

func FuzzEveryByteIsARecordOrDamage(f *testing.F) {
	f.Add(segmentOf("one", "two")[headerSize:], uint16(0))
	f.Add(append([]byte(frameMagic+"sum.\x00\x00\x01\x00"), segmentOf("one", "", frameMagic)...), uint16(5))
	f.Add([]byte("\xff\xff\x00"), uint16(2))
	f.Fuzz(func(t *testing.T, frames []byte, lead uint16) {
		// The padding puts the end of the first window within the input.
		padding := make([]byte, window-int(lead)%(len(frames)+1)%window)
		j := open(t, dirWith(t, slices.Concat(header(headerSize), padding, frames)), Options{})
		counted := j.Backlog().Records
		records, damage := drain(t, j)
		size := 0
		for _, r := range records {
			size += frameHead + len(r)
		}
		for _, d := range damage {
			size += len(d.Data)
		}
		want := payloads(nil, frames)
		if size != len(padding)+len(frames) || counted != int64(len(want)) ||
			!slices.EqualFunc(records, want, func(a string, b []byte) bool { return bytes.Equal([]byte(a), b) }) {
			t.Fatalf("%d bytes, %d counted, records %q, want %q", size, counted, records, want)
		}
	})
}
