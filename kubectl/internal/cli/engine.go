package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/kubectl/internal/observe"
	"github.com/fairlead-lb/fairlead/kubectl/internal/outdir"
)

// interpreterPatience is how long a call may take in the interpreter before compiling looks cheaper.
const interpreterPatience = 1500 * time.Millisecond

// document is the input's part of a request, or one side of a diff.
type document struct {
	Sources   []fairlead.Source `json:"sources,omitempty"`
	Observed  observed          `json:"observed,omitzero"`
	Templates map[string]string `json:"templates,omitempty"`
}

type observed struct {
	Files  map[string]map[string]string `json:"files,omitempty"`
	Nodes  *observe.NodeList            `json:"nodes,omitempty"`
	Probes []observe.Result             `json:"probes,omitempty"`
}

type request struct {
	Op string `json:"op"`
	document
	Old          document          `json:"old,omitzero"`
	New          document          `json:"new,omitzero"`
	Set          map[string]string `json:"set,omitempty"`
	Host         string            `json:"host,omitempty"`
	Code         string            `json:"code,omitempty"`
	Strict       bool              `json:"strict,omitempty"`
	Format       string            `json:"format,omitempty"`
	Color        bool              `json:"color,omitempty"`
	Bundle       bool              `json:"bundle,omitempty"`
	ProbeTargets bool              `json:"probeTargets,omitempty"`
}

// response has the fields that the plugin acts on.
type response struct {
	raw     []byte
	OK      bool `json:"ok"`
	Changed bool `json:"changed"`
	Output  struct {
		Stdout string `json:"stdout"`
		Stderr string `json:"stderr"`
	} `json:"output"`
	Files        []outdir.File                                    `json:"files"`
	Diagnostics  []struct{ Severity, Code, Message, Hint string } `json:"diagnostics"`
	ProbeTargets []observe.Target                                 `json:"probeTargets"`
	Rules        []struct{ Code, Summary string }                 `json:"rules"`
}

func ask(ctx context.Context, r request) (*response, error) {
	encoded, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	return call(ctx, encoded)
}

func call(ctx context.Context, encoded []byte) (*response, error) {
	raw, err := callFastest(ctx, encoded)
	if err != nil {
		return nil, err
	}
	answer := &response{raw: raw}
	if err := json.Unmarshal(raw, answer); err != nil {
		return nil, fmt.Errorf("reading the engine's response: %w", err)
	}
	return answer, nil
}

// callFastest compiles the engine only where that will pay. The first run on a machine is often the last, as in a CI
// job, so it interprets, and makes the cache's folder. The second run compiles into that, and later ones load from it.
func callFastest(ctx context.Context, encoded []byte) ([]byte, error) {
	dir := cacheDir()
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		// With no cache the plugin is slower, and works all the same.
		_ = os.MkdirAll(dir, 0o700)
		raw, err := callWith(ctx, encoded, interpreterPatience, fairlead.WithInterpreter())
		if !errors.Is(err, context.DeadlineExceeded) {
			return raw, err
		}
	}
	return callWith(ctx, encoded, math.MaxInt64, fairlead.WithCacheDir(dir))
}

func callWith(ctx context.Context, encoded []byte, timeout time.Duration, mode fairlead.Option) ([]byte, error) {
	engine, err := fairlead.New(ctx, mode, fairlead.WithMaxInstances(1), fairlead.WithMemoryLimit(2<<30))
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return engine.Call(ctx, encoded)
}

// cacheDir is empty if the user has no place for a cache.
func cacheDir() string {
	if dir, set := os.LookupEnv("FAIRLEAD_CACHE_DIR"); set {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "fairlead")
}
