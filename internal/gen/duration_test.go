package gen

import "testing"

func TestDurations(t *testing.T) {
	const invalid = "which is not a duration"
	for text, want := range map[string]string{
		"10m":       "10 * time.Minute",
		"1h":        "time.Hour",
		"1H30m":     "90 * time.Minute",
		"1.5s":      "1500 * time.Millisecond",
		"7ns":       "7 * time.Nanosecond",
		"0s":        "time.Duration(0)",
		"1d":        "24 * time.Hour",
		"0.5D":      "12 * time.Hour",
		"1d12h":     "36 * time.Hour",
		"PT30S":     "30 * time.Second",
		"pt10m":     "10 * time.Minute",
		"P2D":       "48 * time.Hour",
		"P1DT1H1M":  "1501 * time.Minute",
		"0":         "a number without a unit",
		"600":       "a number without a unit",
		"-1s":       "which is negative",
		"1d-1h":     "which is negative",
		"3M":        "where M could be minutes or months",
		"1M30s":     "where M could be minutes or months",
		"":          invalid,
		"P":         invalid,
		"PT":        invalid,
		"P1M":       "where M could be minutes or months",
		"1d12":      invalid,
		"1d+1h":     invalid,
		"soon":      invalid,
		"200000d":   invalid,
		"106751d1d": invalid,
	} {
		d, err := parseDuration(text)
		got := durationCode("time", d)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
