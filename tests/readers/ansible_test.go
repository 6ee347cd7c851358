package readers_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const hostCount = 12

var groups = []string{"kube_control_plane", "kube_node", "etcd", "a_rack", "rack1", "rack2", "zone"}

// A folder sets `ip` in many places, each time to another address.
type folder struct {
	dice
	files     map[string]string
	addresses int
}

func (f *folder) address() string {
	f.addresses++
	return fmt.Sprintf("10.0.%d.%d", f.addresses/200, 1+f.addresses%200)
}

func (f *folder) host() string { return fmt.Sprint("h", f.IntN(hostCount)) }

func (f *folder) group() string { return f.oneOf(groups...) }

// Only a later group holds an earlier one, so there is no circle.
func (f *folder) parentAndChild() (string, string) {
	parent := 3 + f.IntN(len(groups)-3)
	return groups[parent], groups[f.IntN(parent)]
}

func (f *folder) iniPart() string {
	switch parent, child := f.parentAndChild(); f.IntN(5) {
	case 0:
		return fmt.Sprintf("[%s]\n[%s:children]\n%[1]s\n", child, parent)
	case 1:
		return fmt.Sprintf("[%s]\n[%[1]s:vars]\nip=%s\n", f.group(), f.address())
	case 2:
		return fmt.Sprintf("[%s]\n[%[1]s:vars]\nansible_group_priority=%d\n", f.group(), f.IntN(4))
	case 3:
		return fmt.Sprintf("[%s]\n%s ip=%s\n", parent, f.host(), f.address())
	default:
		return fmt.Sprintf("[%s]\nh[%d:%d]\n", parent, f.IntN(6), 6+f.IntN(6))
	}
}

func (f *folder) yamlPart() string {
	parent, child := f.parentAndChild()
	return fmt.Sprintf("%s:\n  vars: {ip: %s}\n  hosts: {%s: }\n  children: {%s: {}}\n", parent, f.address(), f.host(), child)
}

func generateFolder(seed int) map[string]string {
	f := &folder{dice: newDice(seed), files: map[string]string{}}
	f.files["hosts"] = "[kube_control_plane]\nh[0:5]\n[kube_node]\nh[6:11]\n" + f.iniPart() + f.iniPart()
	for range 8 {
		name := f.oneOf("", "more/") + f.oneOf("a", "b", "x", "y")
		switch f.IntN(5) {
		case 0, 1:
			// The ending `.ini` is left out: Ansible passes over it in a folder before 2.19, and people name that file.
			f.files[name+f.oneOf("", ".hosts", ".bak", ".orig", "~", ".md")] = f.iniPart() + f.iniPart()
		case 2, 3:
			f.files[name+"-yaml"+f.oneOf("", ".yml", ".yaml", ".yml.sample", ".retry")] = f.yamlPart()
		default:
			f.files[name+"-bare"] = fmt.Sprintf("%s ip=%s\n", f.host(), f.address())
		}
	}
	for range 14 {
		owner := "group_vars/" + f.oneOf("all", f.group(), f.group(), f.group())
		if f.oneIn(5) {
			owner = "host_vars/" + f.host()
		}
		rest := f.oneOf(".yml", ".yaml", ".json", ".yml.bak", "/a.yml", "/b", "/sub/c.yaml", "/sub.d/c.yml", "/d.txt", "/.e.yml")
		variables := fmt.Sprintf(`{"ip": %q, "ansible_group_priority": %d}`, f.address(), f.IntN(9))
		f.files[f.oneOf("", "", "", "", "unused/")+owner+rest] = variables
	}
	return f.files
}

func TestFolderGivesWhatAnsibleReads(t *testing.T) {
	for seed := range 24 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			files, root := generateFolder(seed), t.TempDir()
			var sources []object
			var listing strings.Builder
			for _, name := range slices.Sorted(maps.Keys(files)) {
				write(t, filepath.Join(root, "site", name), []byte(files[name]))
				sources = append(sources, object{"name": "site/" + name, "text": files[name], "fromFolder": true})
				fmt.Fprintf(&listing, "==> %s\n%s\n", name, files[name])
			}
			ansible := exec.Command("ansible-inventory", "--list", "--inventory=site")
			ansible.Dir, ansible.Env = root, append(os.Environ(), "HOME="+root, "LC_ALL=C.UTF-8")
			var want struct {
				Meta struct {
					Hostvars map[string]struct{ IP string }
				} `json:"_meta"`
			}
			check(t, json.Unmarshal(run(t, ansible), &want))

			got := engine(t, object{"op": "import", "sources": sources})
			if len(got.Document.Hosts) != hostCount {
				t.Fatalf("%+v\n%s", got, &listing)
			}
			for _, host := range got.Document.Hosts {
				if ip := want.Meta.Hostvars[host.Name].IP; host.Address != ip {
					t.Fatalf("%s has %q, and %q for Ansible:\n%s", host.Name, host.Address, ip, &listing)
				}
			}
		})
	}
}
