package records

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// Format numbers the layout of encoded records: a Header and then the objects, as lines of JSON in gzip.
const Format = 1

// ErrNewerFormat is for records that only a later Slipway can read.
var ErrNewerFormat = errors.New("a newer Slipway wrote it")

// Header says where records come from.
type Header struct {
	Format int `json:"format"`
	// Slipway is the version that wrote them.
	Slipway string `json:"slipway"`
	v1.Moment
	Time      time.Time `json:"time"`
	Simulated bool      `json:"simulated,omitempty"`
	// Count is the number of objects that follow.
	Count int `json:"count"`
}

// Set is some records of one moment.
type Set struct {
	Header
	Objects []*Object
}

// Encode writes the set in the current format.
func (s Set) Encode(to io.Writer) error {
	s.Format, s.Count = Format, len(s.Objects)
	packed := gzip.NewWriter(to)
	encoder := json.NewEncoder(packed)
	err := encoder.Encode(s.Header)
	for i := 0; i < len(s.Objects) && err == nil; i++ {
		err = encoder.Encode(s.Objects[i])
	}
	return errors.Join(err, packed.Close())
}

// Decode reads a set to its very end, and at most limit bytes of it once unpacked.
func Decode(from io.Reader, limit int64) (Set, error) {
	unpacked, err := gzip.NewReader(from)
	if err != nil {
		return Set{}, err
	}
	var set Set
	bounded := &io.LimitedReader{R: unpacked, N: limit}
	decoder := json.NewDecoder(bounded)
	if err := decoder.Decode(&set.Header); err != nil {
		return Set{}, err
	} else if set.Format > Format {
		return Set{}, fmt.Errorf("%w (format %d; this one reads %d)", ErrNewerFormat, set.Format, Format)
	}
	for {
		object := &Object{}
		switch err := decoder.Decode(object); {
		case bounded.N == 0:
			return Set{}, fmt.Errorf("it unpacks to more than %d MiB", limit>>20)
		case errors.Is(err, io.EOF) && len(set.Objects) == set.Count && set.Format > 0:
			return set, nil
		case errors.Is(err, io.EOF):
			return Set{}, fmt.Errorf("it has %d objects, and should have %d", len(set.Objects), set.Count)
		case err != nil:
			return Set{}, err
		case object.Kind == "" || object.Name == "":
			return Set{}, errors.New("one of its objects has no kind or name")
		}
		set.Objects = append(set.Objects, object)
	}
}
