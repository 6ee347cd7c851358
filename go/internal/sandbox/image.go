package sandbox

import (
	"bytes"
	"slices"
)

const chunkSize = 8 << 10

// image is a copy of an instance's memory, in chunks. Most are zero, and those are one slice, which stays in the
// processor's cache.
type image [][]byte

func imageOf(memory []byte) (chunks image) {
	zeros := make([]byte, chunkSize)
	for chunk := range slices.Chunk(memory, chunkSize) {
		if bytes.Equal(chunk, zeros) {
			chunks = append(chunks, zeros)
		} else {
			chunks = append(chunks, bytes.Clone(chunk))
		}
	}
	return chunks
}

func (i image) size() int { return len(i) * chunkSize }

// restore makes a memory of its size equal to it. Most of that is as it was, and reading is cheaper than writing.
func (i image) restore(memory []byte) {
	for at, wanted := range i {
		if now := memory[at*chunkSize:][:chunkSize]; !bytes.Equal(now, wanted) {
			copy(now, wanted)
		}
	}
}
