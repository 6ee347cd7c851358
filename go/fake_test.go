package fairlead_test

import (
	"context"
	"encoding/binary"
	"slices"
	"testing"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// The real module cannot be made to misbehave, so fakeModule does, chosen by the first byte of the request.
const (
	trap      = "t"
	eatMemory = "e"
	dawdle    = "d" // takes minutes to eat its memory
	peek      = "p" // answers with the 64 bytes at the request's address, so any longer, earlier request shows
	stray     = "s" // answers with an address outside its memory
	recurse   = "r" // goes deeper than the interpreter's stack, and then answers as usual
	count     = "c" // counts for a second as machine code and for minutes in the interpreter, and then answers as usual
)

const fakeVersion = `{"version":{"contract":"1.7.0"}}`

// fakeModule assembles a module with the engine's exports. It answers any other request with version.
func fakeModule(version string) []byte {
	const requestAt, versionAt, versionResult, peekResult = 4096, 48, 0, 8
	const (
		unreachable, loop, ifThen, end, branchIf, ret = 0x00, 0x03, 0x04, 0x0b, 0x0d, 0x0f
		drop, localGet, localTee, load8, memoryGrow   = 0x1a, 0x20, 0x22, 0x2d, 0x40
		equal, notEqual, add, and, noResult, i32      = 0x46, 0x47, 0x6a, 0x71, 0x40, 0x7f
		call, subtract                                = 0x10, 0x6b
	)
	type code = []byte
	constant := func(n int32) code {
		return code{0x41, byte(n) | 0x80, byte(n>>7) | 0x80, byte(n>>14) | 0x80, byte(n>>21) & 0x7f}
	}
	sized := func(parts ...code) code {
		whole := slices.Concat(parts...)
		return append(binary.AppendUvarint(nil, uint64(len(whole))), whole...)
	}
	section := func(id byte, items ...code) code {
		return append(code{id}, sized(code{byte(len(items))}, slices.Concat(items...))...)
	}
	on := func(request string, body ...code) code {
		return slices.Concat(code{localGet, 0, load8, 0, 0}, constant(int32(request[0])), code{equal, ifThen, noResult}, slices.Concat(body...), code{end})
	}
	growUntilRefused := func(pause ...code) code {
		return slices.Concat(code{loop, noResult}, slices.Concat(pause...),
			constant(1), code{memoryGrow, 0}, constant(-1), code{notEqual, branchIf, 0, end, unreachable})
	}
	// Growing by nothing lets Go schedule, as the real module's allocator does.
	pause := slices.Concat(code{loop, noResult}, constant(0), code{memoryGrow, 0, drop, localGet, 1},
		constant(1), code{add, localTee, 1}, constant(1<<20-1), code{and, branchIf, 0, end})
	data := func(at int32, content code) code {
		return slices.Concat(code{0}, constant(at), code{end}, sized(content))
	}
	result := func(at, length int) code { return binary.LittleEndian.AppendUint64(nil, uint64(length)<<32|uint64(at)) }
	export := func(name string, kind, index byte) code { return append(sized(code(name)), kind, index) }

	return slices.Concat(
		code("\x00asm\x01\x00\x00\x00"),
		section(1, code{0x60, 4, i32, i32, i32, i32, 1, i32}, code{0x60, 2, i32, i32, 1, i32}, code{0x60, 0, 0}),
		section(3, code{0}, code{1}, code{2}),
		section(5, code{0, 2}),
		section(7, export("memory", 2, 0), export("cabi_realloc", 0, 0), export("fairlead:plugin/engine@1.0.0#call", 0, 1),
			export("fairlead_warm_up", 0, 2)),
		section(10,
			sized(code{0}, constant(requestAt), code{end}),
			sized(code{0},
				on(trap, code{unreachable}),
				on(eatMemory, growUntilRefused()),
				on(dawdle, growUntilRefused(pause)),
				on(peek, constant(peekResult), code{ret}),
				on(stray, constant(-4), code{ret}),
				// The request's length is the depth.
				on(recurse, code{localGet, 1, ifThen, noResult, localGet, 0, localGet, 1}, constant(1), code{subtract, call, 1, drop, end}),
				on(count, code{loop, noResult, localGet, 1}, constant(1), code{add, localTee, 1, branchIf, 0, end}),
				constant(versionResult), code{end}),
			sized(code{0, end})),
		section(11, data(versionResult, result(versionAt, len(version))), data(peekResult, result(requestAt, 64)), data(versionAt, code(version))),
	)
}

// newFake has one instance, so each call follows the last in the same place. It is compiled, unless an option says no.
func newFake(t *testing.T, options ...fairlead.Option) *fairlead.Engine {
	t.Helper()
	options = append([]fairlead.Option{fairlead.WithModule(fakeModule(fakeVersion)), fairlead.WithMaxInstances(1), fairlead.WithCompileFirst()}, options...)
	engine, err := fairlead.New(t.Context(), options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { engine.Close() })
	return engine
}

type caller interface {
	Call(context.Context, []byte) ([]byte, error)
}

func wantWorking(t *testing.T, fake caller) {
	t.Helper()
	if response, err := fake.Call(t.Context(), []byte("{}")); err != nil || string(response) != fakeVersion {
		t.Errorf("a good call gave %q, %v", response, err)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
