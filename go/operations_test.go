package fairlead_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// TestEngine_Render_cases puts each case's document through the structs, and wants no field lost on the way in or out.
func TestEngine_Render_cases(t *testing.T) {
	engine, tried := realEngine(t), 0
	call := func(op string, request map[string]any) []byte {
		request["op"] = op
		encoded, _ := json.Marshal(request)
		response, err := engine.Call(t.Context(), encoded)
		check(t, err)
		return response
	}
	for _, c := range readCases(t) {
		var request struct {
			Op      string
			Sources any
		}
		var imported struct {
			OK       bool
			Document json.RawMessage
		}
		if json.Unmarshal(c.Request, &request) != nil || request.Op != "render" {
			continue
		}
		check(t, json.Unmarshal(call("import", map[string]any{"sources": request.Sources}), &imported))
		if !imported.OK {
			continue
		}
		tried++
		t.Run(c.name, func(t *testing.T) {
			var typed fairlead.Document
			var untyped map[string]any
			var want fairlead.Response
			check(t, decodeStrictly(imported.Document, &typed))
			check(t, json.Unmarshal(imported.Document, &untyped))
			check(t, decodeStrictly(call("render", untyped), &want))
			got, err := engine.Render(t.Context(), fairlead.Input{Document: typed})
			check(t, err)
			if !reflect.DeepEqual(*got, want) {
				t.Errorf("got  %+v\nwant %+v", *got, want)
			}
		})
	}
	if tried == 0 {
		t.Error("no case has a document")
	}
}

func TestEngine_Check_strict(t *testing.T) {
	input := fairlead.Input{Document: exampleCluster(), Set: map[string]any{"hosts[cp-3].roles": []fairlead.Role{fairlead.RoleWorker}}}
	for severity, options := range map[fairlead.Severity][]fairlead.CallOption{
		fairlead.SeverityWarning: nil,
		fairlead.SeverityError:   {fairlead.Strict()},
	} {
		response, err := realEngine(t).Check(t.Context(), input, options...)
		check(t, err)
		found := slices.ContainsFunc(response.Diagnostics, func(d fairlead.Diagnostic) bool {
			return d.Code == fairlead.CodeEvenControlPlane && d.Severity == severity
		})
		if !found || response.OK != (severity == fairlead.SeverityWarning) {
			t.Errorf("want a %s, got %+v", severity, response)
		}
	}
}

func TestEngine_Remove_forHost(t *testing.T) {
	document := exampleCluster()
	document.Hosts = append(document.Hosts, fairlead.Host{Name: "worker-2", Roles: []fairlead.Role{fairlead.RoleWorker}})
	response, err := realEngine(t).Remove(t.Context(), fairlead.Input{Document: document}, fairlead.ForHost("worker-2"))
	check(t, err)
	at := slices.IndexFunc(response.Plan, func(step fairlead.Step) bool { return step.Action == fairlead.ActionRemoveFile })
	if at < 0 || !slices.Equal(response.Plan[at].Hosts, []string{"worker-2"}) {
		t.Errorf("got %+v", response)
	}
}

func TestEngine_Remove_emptyHostIsNotAllHosts(t *testing.T) {
	response, err := realEngine(t).Remove(t.Context(), fairlead.Input{Document: exampleCluster()}, fairlead.ForHost(""))
	if err == nil {
		t.Errorf("got %+v", response)
	}
}

func TestDiagnostic_String(t *testing.T) {
	finding := fairlead.Diagnostic{Code: "c", Severity: "note", Message: "m", Location: &fairlead.Location{Source: "f", Line: 2, Column: 3}}
	if got := finding.String(); got != "f:2:3: note[c]: m" {
		t.Errorf("got %q", got)
	}
}

func TestEngine_ScriptAndImport(t *testing.T) {
	input := fairlead.Input{Sources: []fairlead.Source{{Name: "hosts.ini", Text: "[kube_control_plane]\ncp-1 ip=192.0.2.11\n[kube_node]\nworker-1\n[all:vars]\nloadbalancer_apiserver_localhost=true\n"}}}
	engine := realEngine(t)
	document, _, err := engine.Import(t.Context(), input)
	check(t, err)
	if document.Hosts[0].Address != "192.0.2.11" || document.Cluster.Balancer.Type != fairlead.BalancerTypeNginx {
		t.Errorf("got %+v", document)
	}
	fromFile, err := engine.Script(t.Context(), input, "worker-1")
	check(t, err)
	fromDocument, err := engine.Script(t.Context(), fairlead.Input{Document: *document}, "worker-1")
	check(t, err)
	if !strings.Contains(fromFile.Script, "192.0.2.11") || fromFile.Script != fromDocument.Script {
		t.Errorf("the scripts differ, or lack the server:\n%s", fromFile.Script)
	}

	input.Set = map[string]any{"cluster.apiServerPort": "many"}
	if document, response, err := engine.Import(t.Context(), input); document != nil || err != nil || response.OK {
		t.Errorf("with a port that is no number: %v, %v", document, err)
	}
}

func TestTrimHostsFile(t *testing.T) {
	const kept = "127.0.0.1 localhost\n# node-1\n192.0.2.1 node-1 api.example\n192.0.2.9 node-1.example\n192.0.2.3 node-3\n"
	text := "192.0.2.1\tnode-1.cluster.local node-1 # mine\r\n" + kept + "192.0.2.2 node-2"
	if got := fairlead.TrimHostsFile(text, map[string]bool{"node-1": true, "node-2": true}); got != kept {
		t.Errorf("got:\n%s", got)
	}
}
