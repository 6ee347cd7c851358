package input

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// decode gives UTF-8 with no byte order mark. Where there is no mark, the zero bytes around an ASCII first character
// tell the encoding, as in YAML.
func decode(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	start, _ := buffered.Peek(4)
	var from encoding.Encoding
	switch {
	case bytes.HasPrefix(start, []byte("\xef\xbb\xbf")):
		_, _ = buffered.Discard(3)
		return buffered
	case string(start) == "\xff\xfe\x00\x00", string(start) == "\x00\x00\xfe\xff":
		from = utf32.UTF32(utf32.BigEndian, utf32.ExpectBOM)
	case bytes.HasPrefix(start, []byte("\xff\xfe")), zeroBytes(start) == "x0x0":
		from = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(start, []byte("\xfe\xff")), zeroBytes(start) == "0x0x":
		from = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	default:
		return buffered
	}
	return from.NewDecoder().Reader(buffered)
}

// zeroBytes writes a zero byte as 0 and any other as x.
func zeroBytes(data []byte) string {
	shape := bytes.Repeat([]byte("x"), len(data))
	for i, b := range data {
		if b == 0 {
			shape[i] = '0'
		}
	}
	return string(shape)
}

func isBinary(text string) bool {
	return strings.ContainsRune(text, 0)
}

// firstInvalidLine gives the number of the first line that is not UTF-8, or 0.
func firstInvalidLine(text string) int {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) {
			return number
		}
	}
	return 0
}
