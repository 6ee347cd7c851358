package node

import (
	"cmp"
	_ "embed"
	"fmt"
	"net"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/process"
)

//go:embed container.sh
var containerScript string

// An image says how the official one runs its program. The program itself is the machine's.
type image struct {
	user       int
	command    []string
	stopSignal string
}

var images = map[string]image{
	"haproxy": {99, []string{"haproxy", "-W", "-db", "-f", "/usr/local/etc/haproxy/haproxy.cfg"}, "USR1"},
	"nginx":   {0, []string{"nginx", "-g", "daemon off;"}, "QUIT"},
}

type container struct {
	id, manifest string
	host         *network.Host
	pod          Pod
	spec         containerSpec
	image        image
	process      *process.Process
	stopped      bool
}

func startContainer(host *network.Host, id, manifest string) (*container, error) {
	pod, err := ParsePod(manifest)
	if err != nil {
		return nil, err
	}
	c := &container{id: id, manifest: manifest, host: host, pod: pod, spec: pod.Containers[0]}
	name, _, _ := strings.Cut(path.Base(c.spec.Image), ":")
	var known bool
	if c.image, known = images[name]; !known {
		return nil, fmt.Errorf("image %s: %w", c.spec.Image, errNotStoodIn)
	}
	access := "rw"
	if c.spec.Security.ReadOnly {
		access = "ro"
	}
	sandbox := []string{"unshare", "--pid", "--fork", "--kill-child", "--mount",
		"sh", "-c", containerScript, "container.sh", c.pidFile(), access}
	c.process, err = host.Start(slices.Concat(sandbox, c.mounts(), []string{"--"}, c.privileges(), c.command())...)
	return c, err
}

func (c *container) pidFile() string { return "/run/" + c.id + ".pid" }

func (c *container) mounts() []string {
	var pairs []string
	for _, mount := range c.spec.Mounts {
		for _, volume := range c.pod.Volumes {
			if volume.Name == mount.Name {
				pairs = append(pairs, volume.HostPath.Path, mount.Path)
			}
		}
	}
	return pairs
}

func (c *container) privileges() []string {
	user := strconv.Itoa(*cmp.Or(c.spec.Security.User, c.pod.Security.User, &c.image.user))
	argv := []string{"setpriv", "--reuid", user, "--regid", user, "--clear-groups"}
	if capabilities := c.spec.Security.Capabilities; slices.Contains(capabilities.Drop, "ALL") {
		argv = append(argv, "--bounding-set", strings.ToLower(strings.Join(append([]string{"-all"}, capabilities.Add...), ",+")))
	}
	return argv
}

func (c *container) command() []string {
	argv := slices.Concat(c.spec.Command, c.spec.Args)
	if len(argv) == 0 {
		argv = slices.Clone(c.image.command)
	}
	// The image has the stream module built in; Debian's nginx loads it.
	if globals := slices.Index(argv, "-g"); argv[0] == "nginx" && globals > 0 {
		argv[globals+1] += " load_module /usr/lib/nginx/modules/ngx_stream_module.so;"
	}
	return argv
}

func (c *container) stop() {
	c.stopped = true
	if !c.process.Running() {
		return
	}
	// If the signal cannot be sent, the grace period ends the container, as it does on a node.
	_, _ = c.host.Run("sh", "-c", `kill -s "$0" "$(cat "$1")"`, c.image.stopSignal, c.pidFile())
	select {
	case <-c.process.Done():
	case <-time.After(time.Duration(c.pod.GracePeriod) * time.Second):
		c.process.Kill()
	}
}

func (c *container) probe() error {
	prober := http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DialContext: c.host.Dial, DisableKeepAlives: true}}
	for _, p := range []probe{c.spec.Liveness, c.spec.Readiness} {
		url := "http://" + net.JoinHostPort(cmp.Or(p.HTTP.Host, c.host.Address.String()), p.HTTP.Port) + p.HTTP.Path
		response, err := prober.Get(url)
		if err != nil {
			return err
		}
		response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("GET %s: %s", url, response.Status)
		}
	}
	return nil
}
