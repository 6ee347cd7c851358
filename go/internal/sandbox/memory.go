package sandbox

import (
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero/experimental"
)

// keptMemory is the most that an idle worker holds on to, to spare its next call from growing memory again.
const keptMemory = 32 << 20

// spareTime is how long it holds on to more, in case another large call follows.
const spareTime = 2 * time.Second

// memory backs one instance after another. Every byte of buffer beyond its length is zero.
type memory struct {
	buffer []byte
	limit  int
	// spare is a zeroed buffer that is too large to keep for long.
	spare atomic.Pointer[[]byte]
	// abandoned is closed once nobody waits for the call. Refusing it more memory is a free way to end it early.
	abandoned <-chan struct{}
	exhausted bool
}

// Allocate implements [experimental.MemoryAllocator].
func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

// Reallocate implements [experimental.LinearMemory].
func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(m.limit) {
		m.exhausted = true
		return nil
	}
	select {
	case <-m.abandoned:
		return nil
	default:
	}
	if int(size) > cap(m.buffer) {
		larger := m.larger(int(size))[:size]
		copyInPieces(larger, m.buffer)
		m.buffer = larger
	}
	m.buffer = m.buffer[:size]
	return m.buffer
}

func (m *memory) larger(size int) []byte {
	// An instance is made long before its call, and must not hold the spare until then.
	if size > keptMemory/4 {
		if spare := m.spare.Swap(nil); spare != nil && cap(*spare) >= size {
			return *spare
		}
	}
	return make([]byte, 0, min(2*uint64(size), uint64(m.limit)))
}

// Free implements [experimental.LinearMemory].
func (m *memory) Free() {
	clearInPieces(m.buffer)
	m.buffer = m.buffer[:0]
	if buffer := m.buffer; cap(buffer) > keptMemory {
		m.spare.Store(&buffer)
		time.AfterFunc(spareTime, func() { m.spare.CompareAndSwap(&buffer, nil) })
		m.buffer = nil
	}
}
