package fairlead

import "github.com/tetratelabs/wazero/experimental"

// keptMemory is the most that an idle worker holds on to, to spare its next call from growing memory again.
const keptMemory = 32 << 20

// memory backs one instance after another. Every byte of buffer beyond its length is zero.
type memory struct {
	buffer []byte
	limit  int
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
		grown := make([]byte, size, min(2*size, uint64(m.limit)))
		copy(grown, m.buffer)
		m.buffer = grown
	}
	m.buffer = m.buffer[:size]
	return m.buffer
}

// Free implements [experimental.LinearMemory].
func (m *memory) Free() {
	if cap(m.buffer) > keptMemory {
		m.buffer = nil
	}
	clear(m.buffer)
	m.buffer = m.buffer[:0]
}
