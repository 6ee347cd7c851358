package script_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestWriteFile(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		const path = "/etc/new/deep/file"
		sh.converges(steps("step d make_dir /etc/own/dir 750", "step w write_file "+path+" 644 echo secret-1"))
		equal(t, "content", read(path), "secret-1\n")
		equal(t, "mode", modeOf(path), 0o644)
		equal(t, "parent's mode", modeOf("/etc/new"), 0o755)
		equal(t, "folder's mode", modeOf("/etc/own/dir"), 0o750)

		reader := must(os.Open(path))
		defer reader.Close()
		sh.converges(steps("step w write_file " + path + " 600 echo secret-2"))
		equal(t, "written in place", os.SameFile(must(reader.Stat()), must(os.Stat(path))), false)
		equal(t, "files in the folder", len(must(os.ReadDir(filepath.Dir(path)))), 1)

		sh.converges(steps("step r remove_file " + path))
		equal(t, "still there", exists(path), false)
		equal(t, "backups", len(must(filepath.Glob("/var/lib/fairlead/backup/etc%new%deep%file.*"))), 2)
		wantPrivate(t, "secret", "/var/lib")
		equal(t, "the folder that was made for it stays", exists("/etc/new"), false)

		check(os.Mkdir("/etc/new", 0o755))
		sh.fails(steps("step w write_file /etc/new 644 echo"), "/etc/new is a folder")
	})
}

func TestWriteFile_fullDisk(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		check(os.Mkdir("/etc/small", 0o755))
		command(t, "mount", "-t", "tmpfs", "-o", "size=8k", "small", "/etc/small")
		write("/etc/small/file", "old", 0o644)
		sh.fails(steps("step w write_file /etc/small/file 644 printf %20000s"), "w: failed")
		equal(t, "content", read("/etc/small/file"), "old")
	})
}

func TestRoot_holdsLinksIn(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		root, sh := sh.scratchRoot()
		write("/etc/outside", "outside\n", 0o644)
		write(root+"/etc/outside", "inside\n", 0o644)
		check(os.Symlink("/etc/outside", root+"/etc/hosts"))
		check(os.Symlink("../../../../../../../../etc", root+"/up"))
		check(os.Symlink("/var", root+"/etc/state"))
		check(os.Symlink("loop", root+"/loop"))
		before := stamps("/etc", "/var/lib")
		sh.converges(steps("step h set_hosts_entry api 192.0.2.1", "step w write_file /up/state/lib/file 644 echo new"))
		equal(t, "the link's target", read(root+"/etc/outside"), "inside\n192.0.2.1 api\n")
		equal(t, "the new file", read(root+"/var/lib/file"), "new\n")
		sh.converges(steps("step r remove_file /etc/hosts"))
		equal(t, "the target outlives its link", exists(root+"/etc/outside"), true)
		sh.fails(steps("step w write_file /loop/file 644 echo"), "cannot follow")
		sh.with("FAIRLEAD_ROOT=").fails(steps("step r remove_file /etc/outside"), "FAIRLEAD_ROOT is not a folder")
		sameTree(t, "outside the root", stamps("/etc", "/var/lib"), before)
	})
}

func TestHostsEntry(t *testing.T) {
	const set, remove = "step h set_hosts_entry api.example 127.0.0.1", "step h set_hosts_entry api.example"
	const others = "192.0.2.1 api.example.org apiXexample my-api.example # api.example\n#192.0.2.2 api.example\n\n"
	cases := []struct{ step, before, after string }{
		{set, others, others + "127.0.0.1 api.example\n"},
		{set, "192.0.2.1\ta  API.example\tb # c\n", "192.0.2.1\ta\tb # c\n127.0.0.1 api.example\n"},
		{set, "::1 api.example\n 192.0.2.1 api.example# c\n", "# c\n127.0.0.1 api.example\n"},
		{set, "127.0.0.1 a api.example\n127.0.0.11 api.example\n\n", "127.0.0.1 a api.example\n\n"},
		{set, "192.0.2.1 a api.example\r\n::1 é", "192.0.2.1 a\r\n::1 é\n127.0.0.1 api.example\n"},
		{set, "127.0.0.1\tlocalhost api.example", "127.0.0.1\tlocalhost api.example"},
		{remove, "127.0.0.1 api.example\n" + others + "::1 api.example a\n", others + "::1 a\n"},
		{remove, "192.0.2.1 a", "192.0.2.1 a"},
	}
	onShells(t, func(t *testing.T, sh *shell) {
		sh.converges(steps(set))
		equal(t, "a new file's mode", modeOf("/etc/hosts"), 0o644)
		for _, c := range cases {
			write("/etc/hosts", c.before, 0o664)
			check(os.Chown("/etc/hosts", 12, 34))
			sh.exits(0, steps(c.step))
			equal(t, "from "+c.before, read("/etc/hosts"), c.after)
			equal(t, "mode", modeOf("/etc/hosts"), 0o664)
			equal(t, "group", must(os.Stat("/etc/hosts")).Sys().(*syscall.Stat_t).Gid, 34)
			sh.exits(0, steps(c.step), "--check")
		}
	})
}

func TestHostsEntry_bindMount(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		write("/run/hosts", "", 0o644)
		write("/etc/hosts", "", 0o644)
		command(t, "mount", "--bind", "/run/hosts", "/etc/hosts")
		const before, after = "2001:db8::1234 api\n192.0.2.9 kept\n", "192.0.2.9 kept\n::1 api\n"
		script := steps("step h set_hosts_entry api ::1")
		write("/run/hosts", before, 0o644)
		sh.converges(script)
		equal(t, "content", read("/run/hosts"), after)

		sh.killAtEachCall(script, func() { write("/run/hosts", before, 0o644) }, func() {
			if text := strings.TrimRight(read("/run/hosts"), "\n") + "\n"; text != before && text != after {
				t.Errorf("a kill left %q", text)
			}
		}, func() { equal(t, "content", strings.TrimSpace(read("/run/hosts")), strings.TrimSpace(after)) })
	})
}

func TestHostsEntry_managedByCloudInit(t *testing.T) {
	const path = "/etc/cloud/templates/hosts.debian.tmpl"
	const template = "## template:jinja\n# Changes belong in " + path + "\n127.0.1.1 {{fqdn}} {{hostname}}\n"
	onShells(t, func(t *testing.T, sh *shell) {
		write(path, template, 0o644)
		write("/etc/hosts", "127.0.0.1 localhost\n", 0o644)
		sh.converges(steps("step h set_hosts_entry api 192.0.2.1"))
		equal(t, "an unused template", read(path), template)

		write("/etc/hosts", template, 0o644)
		sh.converges(steps("step h set_hosts_entry api 192.0.2.1"))
		equal(t, "the template", read(path), template+"192.0.2.1 api\n")
		sh.converges(steps("step h set_hosts_entry api"))
		equal(t, "the template", read(path), template)
	})
}

func TestKubeconfigServer(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		script := steps("step k set_kubeconfig_server /etc/k.conf 'https://[::1]:6443'")
		sh.fails(script, "/etc/k.conf is missing")
		write("/etc/k.conf", "# server: https://old:6443\n", 0o600)
		sh.fails(script, "names no server")
		const undecided = "clusters:\n- cluster: {server: https://a}\n  name: a\n- cluster: {server: https://b}\n  name: b\n"
		write("/etc/k.conf", undecided, 0o600)
		sh.fails(script, "no current-context")
		equal(t, "content", read("/etc/k.conf"), undecided)
		for _, form := range []string{
			"- cluster:\n    server: URL\n    proxy-url: https://p\n    tls-server-name: old\n# server: https://old\n",
			"- cluster: {server: 'URL', x: y}\n",
			"- cluster:\r\n    server: \"URL\" # why\r\n",
			`{"clusters":[{"cluster":{"server":"https://keep"},"name":"a"},{"name":"b","cluster":{"server":"URL"}}],` +
				`"contexts":[{"name":"a","context":{"cluster":"b"}}],"current-context":"a"}` + "\n",
			"current-context: \"system:node:a@b\"\nclusters:\n  - name: staging\n    cluster: {server: https://keep}\n" +
				"  - cluster:\n      extensions:\n      - name: staging\n      server: URL\n    name: b\n" +
				"contexts:\n- {name: other, context: {cluster: staging}}\n- context:\n    cluster: b\n  name: system:node:a@b\n",
		} {
			write("/etc/k.conf", strings.ReplaceAll(form, "URL", "https://[::1]:64430"), 0o600)
			sh.converges(script)
			equal(t, "content", read("/etc/k.conf"), strings.ReplaceAll(form, "URL", "https://[::1]:6443"))
		}
	})
}

func TestKubeconfigServer_kubectlAgrees(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		config := func(args ...string) string {
			return command(t, "kubectl", append([]string{"--kubeconfig", "/etc/k.conf", "config"}, args...)...)
		}
		for _, name := range []string{"a", "b", "c"} {
			config("set-cluster", name, "--server", "https://"+name+".example")
			config("set-context", "user@"+name, "--cluster", name)
		}
		config("use-context", "user@b")
		for _, style := range []string{"yaml", "json"} {
			write("/etc/k.conf", config("view", "-o", style), 0o600)
			sh.converges(steps("step k set_kubeconfig_server /etc/k.conf https://" + style))
			equal(t, style, config("view", "-o", "jsonpath={.clusters[*].cluster.server}"), "https://a.example https://"+style+" https://c.example")
		}
	})
}

func TestEdit_keepsTheACL(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		write("/etc/k.conf", "server: https://old\n", 0o600)
		command(t, "setfacl", "-m", "u:1234:r", "/etc/k.conf")
		before := command(t, "getfacl", "-pn", "/etc/k.conf")
		repoint := func(url, verify string) string {
			return steps("undo() { step k put_back; }", "recover=undo",
				"step k undoable set_kubeconfig_server /etc/k.conf "+url, "step v "+verify, "verified k")
		}
		sh.exits(0, repoint("https://new", "true"))
		equal(t, "after an edit", command(t, "getfacl", "-pn", "/etc/k.conf"), before)
		sh.fails(repoint("https://bad", "false"), "put back")
		equal(t, "after a rollback", command(t, "getfacl", "-pn", "/etc/k.conf"), before)
		equal(t, "content", read("/etc/k.conf"), "server: https://new\n")
	})
}

func TestRollback_fullDisk(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		check(os.Mkdir("/run/small", 0o755))
		command(t, "mount", "-t", "tmpfs", "-o", "size=256k,nr_inodes=64", "small", "/run/small")
		check(os.Mkdir("/run/small/etc", 0o755))
		check(os.Mkdir("/run/old-etc", 0o755))
		command(t, "mount", "--bind", "/etc", "/run/old-etc")
		check(os.Symlink("/run/old-etc/alternatives", "/run/small/etc/alternatives"))
		check(os.Mkdir("/run/small/lib", 0o755))
		command(t, "mount", "--bind", "/run/small/etc", "/etc")
		command(t, "mount", "--bind", "/run/small/lib", "/var/lib")
		write("/etc/hosts", otherHosts, 0o644)
		write("/etc/k.conf", "server: https://old\n", 0o600)
		unit("kubelet", "cat /etc/hosts /etc/k.conf >/run/loaded")
		const restart = "step r if-due live restart_service restart kubelet"
		sh.fails(steps(
			`fill() { cat /dev/zero >/etc/filler || :; n=0; while true >"/etc/filler$n"; do n=$((n + 1)); done; false; }`,
			"undo() { step k marks=r put_back; step h marks=r put_back; "+restart+"; }", "recover=undo",
			"step h undoable marks=r set_hosts_entry api 127.0.0.1",
			"step k undoable marks=r set_kubeconfig_server /etc/k.conf https://api", restart, "step v fill",
		), "v: failed")
		equal(t, "what kubelet has read", read("/run/loaded"), otherHosts+"server: https://old\n")
	})
}

func TestAgentServer(t *testing.T) {
	const units, config = "/etc/systemd/system/", "/etc/rancher/k3s/config.yaml"
	cases := []map[string]string{
		{units + "k3s.service": "ExecStartPre=curl -s https://keep\nExecStart=/bin/k3s agent --server=@ --token=secret\n"},
		{units + "k3s.service": "#ExecStart=k3s --server https://keep\nEnvironment=\"K3S_ARGS=--server=@\"\n"},
		{units + "k3s-agent.service": "ExecStart=/bin/k3s \\\n    agent \\\n\t'--server' \\\n\t'@' \\\n\n"},
		{units + "k3s-agent.service.d/a.conf": "ExecStart=/bin/k3s agent -s @\nEnvironment=K3S_URL=@\n"},
		{units + "k3s.service": "ExecStart=/bin/sh -c 'curl -s https://keep; exec k3s agent -t $(curl -s https://keep) -s @'\n"},
		{units + "k3s.service": "ExecStart=/bin/sh -c 'k3s agent --server @ -t `x --server https://keep`; x -s https://keep'\n"},
		{units + "k3s.service.env": "CURL_ARGS=\"-s https://keep\"\nK3S_ARGS=\"-s @\"\n"},
		{units + "k3s-agent.service.env": "K3S_TOKEN='secret'\nK3S_URL='@'\nOLD_K3S_URL=https://keep\n"},
		{"/usr/local/lib/systemd/system/k3s.service": "EnvironmentFile=-/etc/default/%N\n", "/etc/default/k3s": "K3S_URL=@\n"},
		// As Rancher writes it, and as a program that does not indent would.
		{config + ".d/50-rancher.yaml": "{\n  \"token\": \"secret\",\n  \"server\": \"@\",\n  \"other-server\": \"https://keep\"\n}\n"},
		{config: `{"token":"secret","server":"@"}` + "\n"},
		{config: "token: secret\nserver: @\nother:\n  server: https://keep\n", config + ".d/a.yaml": "\"server\": \"@\"\n"},
	}
	onShells(t, func(t *testing.T, sh *shell) {
		script := steps("step a set_agent_server https://192.0.2.10:6443 K3S_URL " + config + " k3s-agent k3s")
		for _, files := range cases {
			root, sh := sh.scratchRoot()
			for path, text := range files {
				write(root+path, strings.ReplaceAll(text, "@", "https://old:6443"), 0o600)
			}
			sh.exits(0, script)
			for path, text := range files {
				equal(t, path, read(root+path), strings.ReplaceAll(text, "@", "https://192.0.2.10:6443"))
			}
			sh.exits(0, script, "--check")
			wantPrivate(t, "secret", root)
		}
		root, sh := sh.scratchRoot()
		write(root+units+"k3s.service.env", "K3S_URL=\n", 0o600)
		sh.fails(script, "no server is stated")
	})
}
