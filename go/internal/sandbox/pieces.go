package sandbox

// Go cannot interrupt a copy or a clear, and a garbage collection that starts during one holds all goroutines up until
// it ends. So large ones are done in pieces.
const pieceSize = 256 << 10

func copyInPieces(to, from []byte) {
	inPieces(len(from), func(start, end int) { copy(to[start:end], from[start:end]) })
}

func cloneInPieces(from []byte) []byte {
	to := make([]byte, len(from))
	copyInPieces(to, from)
	return to
}

func clearInPieces(buffer []byte) {
	inPieces(len(buffer), func(start, end int) { clear(buffer[start:end]) })
}

// It is the call of work that lets the scheduler in, so that must stay a call.
//
//go:noinline
func inPieces(length int, work func(start, end int)) {
	for start := 0; start < length; start += pieceSize {
		work(start, min(start+pieceSize, length))
	}
}
