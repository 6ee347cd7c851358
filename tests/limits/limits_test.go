// Package limits_test sends hostile and huge input to the built module, with its real stack and a cap on its memory.
package limits_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

type object = map[string]any

var repeat = strings.Repeat

const cluster = `cluster: {endpoint: {domain: api.example}, balancer: {type: haproxy}}
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.1}
  - {name: node-1, roles: [worker], address: 192.0.2.2}
`

func file(text string) object {
	return object{"sources": []object{{"name": "input", "text": text}}}
}

func with(request object, key string, value any) object {
	request[key] = value
	return request
}

func template(text string) object {
	return with(file(cluster), "templates", object{"haproxy.cfg": text})
}

func rule(assertion string) object {
	return with(file(cluster), "policy", object{"rules": []object{{"code": "mine", "assert": assertion}}})
}

// growing repeats a step that sets n.x from itself, and then uses the result.
func growing(start, step, use string) object {
	return template("{% set n = namespace(x=" + start + ") %}{% for _ in range(100000) %}{% set n.x = " + step + " %}{% endfor %}" + use)
}

func lines(count int, line func(number int) string) string {
	var text strings.Builder
	for number := range count {
		text.WriteString(line(number) + "\n")
	}
	return text.String()
}

func manyHosts(count int) object {
	hosts := make([]object, count)
	for n := range hosts {
		hosts[n] = object{"name": fmt.Sprint("h", n), "roles": []string{"worker"}, "address": fmt.Sprintf("10.%d.%d.%d", n>>16, n>>8&255, n&255)}
	}
	hosts[1]["roles"] = []string{"control-plane"}
	return object{"cluster": object{"endpoint": object{"domain": "api.example"}, "balancer": object{"type": "haproxy"}}, "hosts": hosts}
}

func hostRule(request object, assertion string) object {
	return with(request, "policy", object{"rules": []object{{"code": "mine", "for": "host", "assert": assertion}}})
}

// expect renders each request within the memory, and wants one of the codes as an error; "" stands for no error.
func expect(t *testing.T, mebibytes int64, codes []string, requests map[string]object) {
	engine, err := fairlead.New(t.Context(), fairlead.WithMemoryLimit(mebibytes<<20), fairlead.WithCacheDir("../../target/wazero"))
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	for name, request := range requests {
		encoded, err := json.Marshal(with(with(request, "op", "render"), "format", "text"))
		if err != nil {
			t.Fatal(err)
		}
		t.Run(name, func(t *testing.T) {
			answer, err := engine.Call(t.Context(), encoded)
			if err != nil {
				t.Fatal(err)
			}
			var response struct {
				Diagnostics []struct{ Code, Severity, Message string }
			}
			if err := json.Unmarshal(answer, &response); err != nil {
				t.Fatal(err)
			}
			code, message := "", ""
			for _, found := range response.Diagnostics {
				if found.Severity == "error" && (code == "" || found.Code == "limit-exceeded") {
					code, message = found.Code, found.Message
				}
			}
			if !slices.Contains(codes, code) {
				t.Errorf("got %q %s, want %q", code, message, codes)
			}
		})
	}
}

var refused, accepted = []string{"limit-exceeded"}, []string{""}

func TestDeepAndExpandingInput(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x]\n" + lines(30, func(n int) string {
		return fmt.Sprintf("a%d: &a%[1]d [%s]", n+1, repeat(fmt.Sprintf("*a%d, ", n), 8))
	})
	merges := "a0: &a0 {x: 1}\n" + lines(5000, func(n int) string { return fmt.Sprintf("a%d: &a%[1]d {<<: *a%d, k%[1]d: 1}", n+1, n) })
	expect(t, 48, refused, map[string]object{
		"deep JSON":         file(repeat("[", 1e6)),
		"deep YAML flow":    file("a: " + repeat("{a: ", 1e5)),
		"deep YAML lists":   file(repeat("- ", 1e5) + "a"),
		"deep YAML blocks":  file(lines(500, func(n int) string { return repeat(" ", n) + "a:" })),
		"deep request":      {"cluster": json.RawMessage(repeat("[", 5000) + repeat("]", 5000))},
		"deep network data": {"hosts": []object{{"name": "a", "roles": []string{}, "networkData": repeat("[", 1e5)}}},
		"deep set":          with(file(cluster), "set", object{"hosts[0].networkData": repeat("[", 1e5)}),
		"deep tfvars":       file("zone = \"a\"\nmachines = " + repeat("{ a = ", 1e5)),
		"alias bomb":        file(laughs),
		"merge key bomb":    file(merges),
		"long aliased text": file("a: &a " + repeat("x", 1e5) + "\nb: [" + repeat("*a,", 1e5) + "]"),
		"KubeKey range":     file("apiVersion: kubekey.kubesphere.io/v1alpha2\nkind: Cluster\nspec: {roleGroups: {worker: ['n[1:999999999999]']}}"),
		"Ansible range":     file("[kube_node]\nn[1:999999999999]\n"),
		"Ansible ranges":    file("[kube_node]\nn[0:999][0:999][0:999]\n"),
	})
}

func TestManyFaults(t *testing.T) {
	expect(t, 400, []string{"invalid-value"}, map[string]object{
		"two million roles": file(`{"hosts": [{"name": "a", "roles": [` + repeat("1,", 2e6) + `1]}]}`),
	})
	expect(t, 200, []string{"unknown-field"}, map[string]object{
		"unknown fields": file(`{"cluster": {` + lines(3e5, func(n int) string { return fmt.Sprintf(`"k%d": 1,`, n) }) + `"k": 1}}`),
	})
	expect(t, 48, refused, map[string]object{
		"unicast peers": file("cluster: {interface: eth0, endpoint: {address: 10.1.0.1, port: 8443}, balancer: {type: keepalived, unicast: true}}\nhosts:\n" +
			lines(1000, func(n int) string {
				return fmt.Sprintf("- {name: h%d, roles: control-plane, address: 10.0.%d.%d/8}", n, n/250, 1+n%250)
			})),
	})
}

func TestLargeInput(t *testing.T) {
	expect(t, 96, refused, map[string]object{
		"over 64 MiB":   file(repeat("#", 64<<20)),
		"100,001 hosts": manyHosts(100_001),
	})
	expect(t, 512, refused, map[string]object{"20 million values": file("[" + repeat("0,", 2e7) + "0]")})
}

func TestHostileTemplates(t *testing.T) {
	shared := "{% set a = [1] %}" + repeat("{% set a = [a, a, a, a] %}", 25)
	expect(t, 64, refused, map[string]object{
		"nested loops":         template(repeat("{% for a in range(99999) %}", 3) + repeat("{% endfor %}", 3)),
		"endless output":       template("{% for a in range(99999) %}" + repeat("x", 1e5) + "{% endfor %}"),
		"captured output":      template("{% set b %}{% for a in range(99999) %}" + repeat("x", 1e5) + "{% endfor %}{% endset %}"),
		"repeated text":        template("{{ 'x' * 10**9 }}"),
		"less repeated text":   template("{{ 'x' * 6 * 10**7 }}"),
		"repeated list":        template("{{ [1] * 10**9 }}"),
		"folded list":          template("{{ [[[1] * 9999] * 9999] * 9999 ~ '' }}"),
		"repeated tuple":       template("{{ (1, 2) * 10**7 }}"),
		"range":                template("{{ range(10**9) | list }}"),
		"indent":               template("{{ ('a\\n' * 9999) | indent(10**9) }}"),
		"block text":           template("{{ ('a\\n' * 4000000) | block_text(64) }}"),
		"join":                 template("{{ range(99999) | join('x' * 99999) }}"),
		"replace":              template("{{ ('x' * 99999) | replace('x', 'y' * 99999) }}"),
		"format width":         template("{{ '%1000000000s' | format('x') }}"),
		"format precision":     template("{{ '%.1000000000f' | format(1.5) }}"),
		"batch":                template("{{ [1] | batch(10**9, 1) }}"),
		"batch of batches":     template("{{ [1] | batch(9999, [1] | batch(9999, [1] | batch(9999, 1))) }}"),
		"slice":                template("{{ [1] | slice(10**9, 1) }}"),
		"split":                template("{{ (',' * 4000000) | split(',') | list }}"),
		"lines":                template("{{ ('\\n' * 4000000) | lines }}"),
		"characters":           template("{{ ('x' * 8000000) | list }}"),
		"escaped YAML":         with(file(cluster), "templates", object{"haproxy.yaml": "{% set a = '\\u0001' * 8000000 %}a: {{ a }}"}),
		"doubled text":         growing("'x'", "n.x ~ n.x", ""),
		"doubled list":         growing("[1]", "n.x + n.x", ""),
		"deep list":            growing("1", "[n.x]", ""),
		"deep mapping":         growing("1", "dict(a=n.x)", ""),
		"deep namespace":       growing("1", "namespace(a=n.x)", ""),
		"namespace in itself":  growing("1", "n", "{{ n }}"),
		"shared list printed":  template(shared + "{{ a ~ '' }}"),
		"shared list compared": template(shared + "{{ [a] == [a[:]] }}"),
		"indexed text":         template("{% set a = 'é' * 4000000 %}{% for _ in range(99999) %}{{ a[3999999] }}{% endfor %}"),
		"recursive macro":      template("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}"),
		"branching macro":      template("{% macro f(n) %}{% for _ in range(9) if n %}{{ f(n - 1) }}{% endfor %}{% endmacro %}{{ f(9) }}"),
		"recursive loop":       template("{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}"),
		"recursive block":      template("{% block a %}{{ self.a() }}{% endblock %}"),
		"recursive include":    with(file(cluster), "templates", object{"haproxy.cfg": "{% include 'a' %}", "a": "{% include 'haproxy.cfg' %}"}),
		"deep brackets":        template("{{ " + repeat("(", 1e5) + " }}"),
		"deep tags":            template(repeat("{% if 1 %}", 2e4)),
		"long sum":             template("{{ 1" + repeat("+1", 1e5) + " }}"),
		"long negation":        template("{{ " + repeat("not ", 5e4) + "1 }}"),
		"long filter chain":    template("{{ 1" + repeat("|abs", 5e4) + " }}"),
		"long elif chain":      template("{% if 0 %}" + repeat("{% elif 0 %}", 2e4) + "{% endif %}"),
		"large text":           template(repeat("x", 1<<20)),
	})
	expect(t, 64, []string{"", "limit-exceeded"}, map[string]object{
		"chain of slices":   growing("[1]", "n.x[0:]", "{{ n.x }}"),
		"chain of reverses": growing("[1]", "n.x | reverse", "{{ n.x }}"),
		"chain of loops":    template("{% set n = namespace(x=1) %}{% for _ in range(99999) %}{% for _ in [1] %}{% do loop.changed(n.x) %}{% set n.x = loop %}{% endfor %}{% endfor %}"),
	})
}

func TestTemplatesJustWithinTheLimits(t *testing.T) {
	deepest := "{{ " + repeat("[", 32) + repeat("]", 32) + " }}{{ 1" + repeat("|abs", 99) + " }}{{ " + repeat("-", 198) + "1 }}"
	branches := "{% if 0 %}" + repeat("{% elif 0 %}", 199) + "{% else %}" + deepest + "{% endif %}"
	expect(t, 32, accepted, map[string]object{
		"everything deep at once": template(repeat("{% if 1 %}", 79) + branches + repeat("{% endif %}", 79)),
		"deep recursion":          template("{% macro f(n) %}{{ f(n - 1) if n else '' }}" + deepest + "{% endmacro %}{{ f(10) }}"),
		"long list":               rule("'10.0.0.1' is in_subnet([" + repeat("'10.0.0.0/8', ", 5000) + "])"),
	})
}

func TestHostileRules(t *testing.T) {
	expect(t, 64, refused, map[string]object{
		"repeated text": rule("'x' * 10**9"),
		"folded list":   rule("[[[1] * 9999] * 9999] * 9999 == [[[1] * 9999] * 9999] * 9999"),
		"join":          rule("range(99999) | join('x' * 99999)"),
		"long sum":      rule("1" + repeat("+1", 1e5)),
		"large text":    rule("'" + repeat("x", 1<<20) + "'"),
		"looping message": with(file(cluster), "policy", object{"rules": []object{
			{"code": "mine", "assert": "false", "message": repeat("{% for a in range(99999) %}", 2) + repeat("{% endfor %}", 2)},
		}}),
	})
}

func TestRulesOverTheMostHosts(t *testing.T) {
	const unique = "hosts | map(attribute='address') | unique | list | length == hosts | length"
	expect(t, 384, accepted, map[string]object{
		"for each host":   hostRule(manyHosts(100_000), "host.address is in_subnet('10.0.0.0/8') and hosts | length > 1"),
		"for the cluster": with(manyHosts(100_000), "policy", object{"rules": []object{{"code": "mine", "assert": unique}}}),
	})
	expect(t, 384, []string{"mine"}, map[string]object{"broken by all": hostRule(manyHosts(100_000), "false")})
	expect(t, 384, refused, map[string]object{
		"quadratic":     hostRule(manyHosts(100_000), "hosts | selectattr('name', 'eq', host.name) | list | length == 1"),
		"always costly": hostRule(manyHosts(100_000), "range(9999) | sum > 0"),
	})
}
