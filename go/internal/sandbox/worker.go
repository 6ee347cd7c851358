package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// The exports of the canonical ABI for `call: func(request: string) -> string` in wit/fairlead.wit.
const (
	memoryExport  = "memory"
	reallocExport = "cabi_realloc"
	callExport    = "fairlead:plugin/engine@1.0.0#call"
)

// warmUpExport does the work that all calls share. Between calls, the module's memory is all of its state.
const warmUpExport = "fairlead_warm_up"

const pageSize = 64 << 10

var unnamedInstance = wazero.NewModuleConfig().WithName("").WithStartFunctions()

func checkInterface(module wazero.CompiledModule) error {
	if len(module.ImportedFunctions())+len(module.ImportedMemories()) > 0 {
		return errors.New("it has imports, so it is not a fairlead.core.wasm")
	}
	if module.ExportedMemories()[memoryExport] == nil {
		return fmt.Errorf("it does not export %q", memoryExport)
	}
	i32s := func(n int) []api.ValueType { return slices.Repeat([]api.ValueType{api.ValueTypeI32}, n) }
	for name, arity := range map[string][2]int{reallocExport: {4, 1}, callExport: {2, 1}, warmUpExport: {0, 0}} {
		function := module.ExportedFunctions()[name]
		if function == nil || !slices.Equal(function.ParamTypes(), i32s(arity[0])) || !slices.Equal(function.ResultTypes(), i32s(arity[1])) {
			return fmt.Errorf("it does not export the function %q", name)
		}
	}
	return nil
}

// worker serves one call at a time: load, run, renew.
type worker struct {
	memory   memory
	instance api.Module
	realloc  api.Function
	call     api.Function
	// intact means that the last call ran to its end, so that only memory tells the instance from a new one.
	intact bool
	// request is the address and the length of the loaded request.
	request [2]uint64
}

func newWorker(memoryLimit int64) *worker {
	return &worker{memory: memory{limit: int(memoryLimit)}}
}

func (w *worker) instantiate(ctx context.Context, program *program) error {
	// wazero panics if it is refused an instance's first pages.
	if int64(program.compiled.ExportedMemories()[memoryExport].Min())*pageSize > int64(w.memory.limit) {
		return w.memoryError()
	}
	ctx = experimental.WithMemoryAllocator(ctx, &w.memory)
	instance, err := program.runtime.InstantiateModule(ctx, program.compiled, unnamedInstance)
	if err != nil {
		return w.failure(ctx, err)
	}
	w.instance, w.realloc, w.call = instance, instance.ExportedFunction(reallocExport), instance.ExportedFunction(callExport)
	return nil
}

// load copies a request into an unused instance of the program. It makes one if the worker has none.
func (w *worker) load(ctx context.Context, program *program, request []byte) error {
	if len(request) > w.memory.limit {
		return w.memoryError()
	}
	request = asString(request)
	if w.instance == nil {
		if err := w.instantiate(ctx, program); err != nil {
			return err
		}
	}
	results, err := w.realloc.Call(ctx, 0, 0, 1, uint64(len(request)))
	if err != nil {
		return w.failure(ctx, err)
	}
	place, inBounds := w.instance.Memory().Read(uint32(results[0]), uint32(len(request)))
	if !inBounds {
		return w.failure(ctx, errors.New("it allocated outside its memory"))
	}
	copyInPieces(place, request)
	w.request = [2]uint64{results[0], uint64(len(request))}
	return nil
}

// asString makes a request valid UTF-8, which the module takes on trust. JSON allows a NUL nowhere, so the engine
// reports a syntax error at the place of the bad bytes.
func asString(request []byte) []byte {
	if utf8.Valid(request) {
		return request
	}
	return bytes.ToValidUTF8(request, []byte{0})
}

// run answers the loaded request. It skips the ABI's post-return call, since renew discards the whole heap.
func (w *worker) run(ctx context.Context) ([]byte, error) {
	w.memory.abandoned = ctx.Done()
	results, err := w.call.Call(ctx, w.request[:]...)
	if err != nil {
		return nil, w.failure(ctx, err)
	}
	// The result is the address of two 32-bit numbers: the response's address and its length.
	addressAndLength, found := w.instance.Memory().ReadUint64Le(uint32(results[0]))
	response, inBounds := w.instance.Memory().Read(uint32(addressAndLength), uint32(addressAndLength>>32))
	if !found || !inBounds {
		return nil, w.failure(ctx, errors.New("its response is outside its memory"))
	}
	w.intact = true
	return cloneInPieces(response), nil
}

// warmedImage is the memory of a new instance after its warm-up, or nil if that fails.
func (w *worker) warmedImage(program *program) image {
	defer w.discard()
	if w.instantiate(context.Background(), program) != nil {
		return nil
	}
	if _, err := w.instance.ExportedFunction(warmUpExport).Call(context.Background()); err != nil {
		return nil
	}
	return imageOf(w.memory.buffer)
}

// renew leaves nothing of the last call, and readies the next while no caller is waiting: every byte of memory becomes
// that of image, or with no image that of a new instance.
func (w *worker) renew(program *program, image image) {
	w.memory.abandoned, w.memory.exhausted = nil, false
	// An instance's memory cannot shrink.
	if !w.intact || len(w.memory.buffer) > image.size() {
		w.discard()
		// If this fails, load tries again, and has a caller to tell.
		if w.instantiate(context.Background(), program) != nil {
			return
		}
	}
	w.intact = false
	if image != nil {
		// This cannot be refused: the image was made under the same limit.
		w.instance.Memory().Grow(uint32((image.size() - len(w.memory.buffer)) / pageSize))
		image.restore(w.memory.buffer)
	}
}

func (w *worker) discard() {
	if w.instance != nil {
		_ = w.instance.Close(context.Background())
	}
	w.instance, w.realloc, w.call, w.intact = nil, nil, nil, false
	w.memory.abandoned, w.memory.exhausted = nil, false
	w.memory.Free()
}

// failure names the cause of a trap, since the module also traps when it is refused memory.
func (w *worker) failure(ctx context.Context, trap error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case w.memory.exhausted:
		return w.memoryError()
	default:
		return fmt.Errorf("%w: %w", ErrTrap, trap)
	}
}

func (w *worker) memoryError() error {
	return fmt.Errorf("%w of %d bytes", ErrMemoryLimit, w.memory.limit)
}
