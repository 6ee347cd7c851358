package fairlead_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

var soakCalls = flag.Int("soak-calls", 1000, "how many calls TestEngine_soak makes")

const realMemoryLimit, instances = 64 << 20, 4

var sharedEngine = sync.OnceValues(func() (*fairlead.Engine, error) {
	return fairlead.New(context.Background(), fairlead.WithMemoryLimit(realMemoryLimit), fairlead.WithMaxInstances(instances), fairlead.WithCompileFirst())
})

// realEngine is compiled once for all tests, since the race detector makes that slow.
func realEngine(t *testing.T) *fairlead.Engine {
	t.Helper()
	engine, err := sharedEngine()
	check(t, err)
	return engine
}

// testCase is a request and what wasmtime answered.
type testCase struct {
	name     string
	Request  json.RawMessage
	SHA256   string
	Response json.RawMessage
}

func readCases(t *testing.T) []testCase {
	t.Helper()
	files, _ := filepath.Glob("../tests/cases/expected/*.json")
	if len(files) == 0 {
		t.Fatal("tests/cases/expected holds no cases")
	}
	cases := make([]testCase, len(files))
	for i, file := range files {
		data, err := os.ReadFile(file)
		check(t, err)
		check(t, json.Unmarshal(data, &cases[i]))
		cases[i].name = strings.TrimSuffix(filepath.Base(file), ".json")
	}
	return cases
}

func (c testCase) run(ctx context.Context, engine *fairlead.Engine) error {
	response, err := engine.Call(ctx, c.Request)
	if err == nil && fmt.Sprintf("%x", sha256.Sum256(response)) != c.SHA256 {
		return fmt.Errorf("%s: these are not wasmtime's bytes:\n%s", c.name, response)
	}
	return err
}

func TestEngine_Call_cases(t *testing.T) {
	for _, c := range readCases(t) {
		t.Run(c.name, func(t *testing.T) { check(t, c.run(t.Context(), realEngine(t))) })
	}
}

// The first cases are interpreted, and those that are running when the compiler ends start again.
func TestNew_casesWhileCompiling(t *testing.T) {
	engine, err := fairlead.New(t.Context())
	check(t, err)
	defer engine.Close()
	var running sync.WaitGroup
	for _, c := range readCases(t) {
		running.Go(func() {
			if err := c.run(t.Context(), engine); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
}

func TestDecodePlan_agreesWithEncodingJSON(t *testing.T) {
	for _, c := range readCases(t) {
		var compact bytes.Buffer
		var want, got fairlead.Response
		check(t, errors.Join(json.Compact(&compact, c.Response), json.Unmarshal(c.Response, &want)))
		if err := fairlead.DecodePlan(compact.Bytes(), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", c.name, got, err)
		}
	}
}

var malformedRequests = []string{"", "{", "[]", `{"op":"juggle"}`, "{\"op\":\"render\",\"cluster\":{\"name\":\"\xff\xf0\"}}", strings.Repeat("[", 10000)}

func wantFinding(ctx context.Context, engine *fairlead.Engine, request string) error {
	raw, err := engine.Call(ctx, []byte(request))
	if err != nil {
		return err
	}
	var response struct {
		OK          bool
		Diagnostics []any
	}
	if err := json.Unmarshal(raw, &response); err != nil || response.OK || len(response.Diagnostics) == 0 {
		return fmt.Errorf("%.40q gave %s", request, raw)
	}
	return nil
}

func TestEngine_Call_malformed(t *testing.T) {
	for _, request := range malformedRequests {
		check(t, wantFinding(t.Context(), realEngine(t), request))
	}
}

// TestEngine_soak mixes the cases with malformed, cancelled and oversized calls.
func TestEngine_soak(t *testing.T) {
	engine, cases := realEngine(t), readCases(t)
	// It is within the limit, but not beside the module's own data.
	oversized := make([]byte, realMemoryLimit-1)
	call := func(n int) error {
		switch {
		case n%250 == 0:
			if _, err := engine.Call(t.Context(), oversized); !errors.Is(err, fairlead.ErrMemoryLimit) {
				return fmt.Errorf("an oversized call gave %v", err)
			}
			return nil
		case n%10 == 1:
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(n%300)*100*time.Microsecond)
			defer cancel()
			if err := cases[n/10%len(cases)].run(ctx, engine); !errors.Is(err, context.DeadlineExceeded) {
				return err
			}
			return nil
		case n%10 == 2:
			return wantFinding(t.Context(), engine, malformedRequests[n/10%len(malformedRequests)])
		default:
			return cases[(n+n/10)%len(cases)].run(t.Context(), engine)
		}
	}

	const rounds, callers = 10, 32
	var first runtime.MemStats
	for round := range rounds {
		var next atomic.Int64
		next.Store(int64(round * *soakCalls / rounds))
		last := (round + 1) * *soakCalls / rounds
		var running sync.WaitGroup
		for range callers {
			running.Go(func() {
				for n := int(next.Add(1)); n <= last && !t.Failed(); n = int(next.Add(1)) {
					if err := call(n); err != nil {
						t.Error(err)
					}
				}
			})
		}
		running.Wait()

		var now runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&now)
		t.Logf("%d calls: %.1f MiB live in %d objects", last, float64(now.HeapAlloc-uint64(len(oversized)))/(1<<20), now.HeapObjects)
		if round == 0 {
			first = now
		}
		// An instance may come to keep the memory of its largest call, and may be half made at this moment.
		if now.HeapAlloc > first.HeapAlloc+instances*32<<20 || now.HeapObjects > first.HeapObjects+instances*2000 {
			t.Fatal("memory is growing")
		}
	}
}
