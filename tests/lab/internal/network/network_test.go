package network

import (
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"strings"
	"testing"
)

func TestHost_keepsItsFilesToItself(t *testing.T) {
	lab := New(t)
	one := lab.AddHost("one", netip.MustParsePrefix("192.0.2.1/24"))
	two := lab.AddHost("two", netip.MustParsePrefix("192.0.2.2/24"))
	for _, folder := range []string{"/etc", "/run", "/tmp", "/usr/libexec", "/usr/local", "/var/lib"} {
		inside, err := one.root.Stat(folder[1:])
		outside, _ := os.Stat(folder)
		if err != nil || os.SameFile(inside, outside) {
			t.Fatalf("%s is not the host's own: %v", folder, err)
		}
		file := folder + "/fairlead-lab"
		one.MustRun("touch", file)
		if _, err := two.ReadFile(file); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("another host sees %s: %v", file, err)
		}
	}
	if options := one.MustRun("findmnt", "-no", "VFS-OPTIONS", "/"); !strings.HasPrefix(options, "ro") {
		t.Errorf("the machine's files are mounted %s", options)
	}
}

func TestHost_PowerOff(t *testing.T) {
	lab := New(t)
	one := lab.AddHost("one", netip.MustParsePrefix("192.0.2.1/24"))
	two := lab.AddHost("two", netip.MustParsePrefix("192.0.2.2/24"))
	two.MustRun("ping", "-c1", "-w30", "192.0.2.1")
	sleeper, err := one.Start("sleep", "600")
	if err != nil {
		t.Fatal(err)
	}
	one.PowerOff()
	if sleeper.Err() == nil {
		t.Error("the host's process ran to its end")
	}
	if _, err := two.Run("ping", "-c1", "-w1", "192.0.2.1"); err == nil || one.Holds(one.Address) {
		t.Error("the host is still there")
	}
}
