package region

import (
	"bytes"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"
)

func TestChecksum(t *testing.T) {
	content := bytes.Repeat([]byte("0123456"), 1<<15)
	file, err := os.Create(filepath.Join(t.TempDir(), "a"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.Write(content); err != nil {
		t.Fatal(err)
	}
	r := Region{file, 5001, int64(len(content)) - 5001}
	if sum, err := r.Checksum(); err != nil || sum != crc32.ChecksumIEEE(content[5001:]) {
		t.Errorf("got %x, %v", sum, err)
	}
	if err := file.Truncate(6000); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Checksum(); err == nil {
		t.Error("a file that was cut short gave no error")
	}
}
