package scenario

import (
	"bytes"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/conformancetest"
	"github.com/dagtime/dagtime/engine/internal/message"
)

func TestDecodeMatchesRecordedErrorsAndRoundTrips(t *testing.T) {
	for _, c := range conformancetest.Load(t, "*-[0-9].jsonl.gz") {
		var expected struct{ Error *struct{ Field string } }
		c.DecodeExpected(t, &expected)
		s, err := Decode(c.Scenario)
		switch {
		case expected.Error != nil:
			if err == nil || message.AsFieldError(err).Field != expected.Error.Field {
				t.Errorf("%s: got %v, expected an error at %s", c.Name, err, expected.Error.Field)
			}
		case err != nil:
			t.Errorf("%s: %v", c.Name, err)
		default:
			decoded, err := Decode(Encode(s))
			if err != nil || !bytes.Equal(Encode(decoded), Encode(s)) {
				t.Errorf("%s: %s does not round-trip: %v", c.Name, Encode(s), err)
			}
		}
	}
}
