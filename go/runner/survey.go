package runner

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// A hostReport is what the survey's script printed.
type hostReport struct {
	files, facts map[string]string
}

func (j *job) surveyAll(ctx context.Context) error {
	hosts := slices.Sorted(maps.Keys(j.logins))
	j.report(Event{Kind: Surveying, Hosts: hosts})
	j.observed.Files, j.observed.Facts = map[string]map[string]string{}, map[string]map[string]string{}
	return onEach(hosts, readsAtOnce, func(host string) error {
		report, err := j.surveyOne(ctx, host)
		j.progress.Lock()
		defer j.progress.Unlock()
		j.observed.Files[host], j.observed.Facts[host] = report.files, report.facts
		if _, isNoted := j.result.Hosts[host]; !isNoted {
			j.result.Hosts[host] = Untouched
		}
		return err
	})
}

func (j *job) surveyOne(ctx context.Context, host string) (hostReport, error) {
	var printed bytes.Buffer
	result, err := j.run(ctx, host, j.survey.Script, nil, &printed, nil)
	if err != nil {
		return hostReport{}, err
	}
	if result.status != 0 {
		return hostReport{}, result.failure()
	}
	report := parseReport(printed.Bytes())
	if _, isWhole := report.facts["end"]; !isWhole {
		return report, &HostError{Host: host, Err: errors.New("its answer was cut short" + result.tail())}
	}
	if text, isThere := report.files[fairlead.HostsFile]; isThere {
		report.files[fairlead.HostsFile] = fairlead.TrimHostsFile(text, j.isHost)
	}
	return report, nil
}

// parseReport passes over other lines, such as a login's greeting.
func parseReport(printed []byte) hostReport {
	report := hostReport{map[string]string{}, map[string]string{}}
	for line := range bytes.Lines(printed) {
		words := bytes.Split(bytes.TrimRight(line, "\r\n"), []byte(" "))
		if len(words) != 3 || !bytes.HasSuffix(words[0], []byte("fairlead")) {
			continue
		}
		name, nameErr := base64.StdEncoding.AppendDecode(nil, words[1])
		text, textErr := base64.StdEncoding.AppendDecode(nil, words[2])
		switch {
		case nameErr != nil || textErr != nil:
		case strings.HasPrefix(string(name), "/"):
			report.files[string(name)] = string(text)
		default:
			report.facts[string(name)] = string(text)
		}
	}
	return report
}
