package retry

import (
	"io"
	"reflect"
)

// streamFields returns the parameters that an attempt uses up.
func streamFields(params reflect.Type) (fields []int) {
	for i := range params.NumField() {
		if t := params.Field(i).Type; t.Implements(reflect.TypeFor[io.Reader]()) || t.Implements(reflect.TypeFor[io.Writer]()) {
			fields = append(fields, i)
		}
	}
	return fields
}

// markStreams returns a function that puts the streams back where they are now. That reports false
// if it cannot, since another attempt would then read only the rest, or write its part twice.
func markStreams(args any, fields []int) (rewind func() bool) {
	seekers, offsets, rewindable := []io.Seeker(nil), []int64(nil), true
	for _, i := range fields {
		field := reflect.ValueOf(args).Elem().Field(i)
		if field.IsZero() && (field.Kind() == reflect.Interface || field.Kind() == reflect.Pointer) {
			continue
		}
		seeker, ok := reflect.TypeAssert[io.ReadSeeker](field)
		if rewindable = rewindable && ok && field.Type().Implements(reflect.TypeFor[io.Reader]()); rewindable {
			offset, err := seeker.Seek(0, io.SeekCurrent)
			seekers, offsets, rewindable = append(seekers, seeker), append(offsets, offset), err == nil
		}
	}
	return func() bool {
		for i := 0; rewindable && i < len(seekers); i++ {
			_, err := seekers[i].Seek(offsets[i], io.SeekStart)
			rewindable = err == nil
		}
		return rewindable
	}
}
