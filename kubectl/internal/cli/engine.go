package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// response keeps the engine's own bytes too, which `-o json` prints.
type response struct {
	fairlead.Response
	raw []byte
}

func ask(ctx context.Context, r fairlead.Request) (*response, error) {
	encoded, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	return call(ctx, encoded)
}

func newEngine(ctx context.Context, options ...fairlead.Option) (*fairlead.Engine, error) {
	return fairlead.New(ctx, append(options, fairlead.WithCacheDir(cacheDir()), fairlead.WithCompileFirst(),
		fairlead.WithMaxInstances(1), fairlead.WithMemoryLimit(2<<30))...)
}

var started *fairlead.Engine

// quickEngine starts one engine for all the calls of a command: a second would take the first for an earlier run, and compile.
func quickEngine(ctx context.Context) (engine *fairlead.Engine, err error) {
	if started == nil {
		started, err = newEngine(ctx, fairlead.WithQuickStart())
	}
	return started, err
}

func call(ctx context.Context, encoded []byte) (*response, error) {
	engine, err := quickEngine(ctx)
	if err != nil {
		return nil, err
	}
	answer := &response{}
	if answer.raw, err = engine.Call(ctx, encoded); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(answer.raw, &answer.Response); err != nil {
		return nil, fmt.Errorf("reading the engine's response: %w", err)
	}
	return answer, nil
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
