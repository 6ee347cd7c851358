package outdir

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// recordName is the file in which a folder remembers what was written to it.
const recordName = ".fairlead-output"

// record maps each written path to the digests that it may have.
type record map[string][]string

func readRecord(root *os.Root) (record, error) {
	var written record
	data, err := root.ReadFile(recordName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &written)
	}
	if err != nil {
		return nil, fmt.Errorf("%s, the list of the earlier output's files, is unreadable (%w): use an empty folder", recordName, err)
	}
	return written, nil
}

// file is private, since it holds the digests of secrets.
func (r record) file() entry {
	data, _ := json.MarshalIndent(r, "", "  ")
	return entry{path: recordName, mode: 0o600, content: append(data, '\n')}
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
