package digest_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"sync"
	"testing"
	"time"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/text/doc"
)

func TestEveryFieldOfADigestSurvivesPacking(t *testing.T) {
	types := catalog.Builtin()
	// This also makes sure that there is a path for the random slots to have.
	digests := []*digest.Digest{digest.New(types, catalog.Channel, "r", doc.MustParse([]byte(`{"name":"ADT","ackScript":"send('{v:HOST}')"}`)))}
	for seed := range uint64(20) {
		d := new(digest.Digest)
		fill(t, reflect.ValueOf(d).Elem(), rand.New(rand.NewPCG(seed, 0)))
		digests = append(digests, d)
	}
	for i, d := range digests {
		got, err := digest.Unpack(types, catalog.Channel, d.Pack())
		if err != nil || !reflect.DeepEqual(got, d) {
			t.Fatalf("digest %d: %v\n got %+v\nwant %+v", i, err, got, d)
		}
	}
}

// fill sets every field, unexported ones too, so that a new one is tried without being named here.
func fill(t *testing.T, v reflect.Value, random *rand.Rand) {
	switch field := v.Addr().Interface().(type) {
	case *sync.Map: // a cache
		return
	case **catalog.Shape:
		*field = catalog.Builtin().Shape(string(catalog.Channel))
		return
	case *time.Time:
		*field = time.Unix(random.Int64N(1<<32), 0).UTC()
		return
	case *doc.Value:
		*field = doc.NewInt(random.Int())
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			fill(t, reflect.NewAt(v.Field(i).Type(), v.Field(i).Addr().UnsafePointer()).Elem(), random)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), random)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 3, 3))
		for i := range v.Len() {
			fill(t, v.Index(i), random)
		}
	case reflect.Map:
		v.Set(reflect.ValueOf(map[int]string{-1: "", random.Int(): "text"}))
	case reflect.String:
		v.SetString(fmt.Sprint("é", random.IntN(100)))
	case reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	case reflect.Int, reflect.Int32:
		if v.Type().Name() != "pathID" {
			v.SetInt(int64(random.Uint64()))
		}
	case reflect.Uint8, reflect.Uint16, reflect.Uint64:
		v.SetUint(random.Uint64())
	default:
		t.Fatalf("fill cannot make a %v", v.Type())
	}
}
