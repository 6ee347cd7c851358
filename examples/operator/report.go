package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const (
	conditionReady    = "Ready"
	conditionWarnings = "Warnings"

	// The most diagnostics that a condition lists, and that become events at once.
	maxReported = 20
	// The API's limits, in bytes, on an event's note and on its reason.
	maxMessage, maxReason = 1024, 128
)

// The operator's own codes, beside the engine's. README.md explains them.
const (
	codeInvalidSelector       fairlead.Code = "invalid-selector"
	codeHostTaken             fairlead.Code = "host-taken"
	codeUnreadableNetworkData fairlead.Code = "unreadable-network-data"
	codeUnsupportedPlan       fairlead.Code = "unsupported-plan"
	codeNameTaken             fairlead.Code = "name-taken"
	codeRejected              fairlead.Code = "rejected"
	codeFailed                fairlead.Code = "failed"
)

// A failure is an error with a code of its own in the balancer's conditions.
type failure struct {
	code fairlead.Code
	error
}

func fail(code fairlead.Code, format string, args ...any) error {
	return failure{code, fmt.Errorf(format, args...)}
}

// report turns diagnostics, and the error that stopped the work, into conditions and events. It writes only if the
// status differs from before. It returns the error, so that the work is tried again where that can help.
func (r *reconciler) report(ctx context.Context, balancer, before *HostedBalancer, diagnostics []fairlead.Diagnostic, cause error) error {
	if apierrors.IsConflict(cause) || ctx.Err() != nil {
		return cause
	}
	if cause != nil {
		known := failure{code: codeFailed}
		errors.As(cause, &known)
		diagnostics = append(diagnostics, fairlead.Diagnostic{Code: known.code, Severity: fairlead.SeverityError, Message: cause.Error()})
		if known.code == codeInvalidSelector || known.code == codeUnsupportedPlan {
			cause = reconcile.TerminalError(cause)
		}
	}
	faults, warnings := withSeverity(diagnostics, fairlead.SeverityError), withSeverity(diagnostics, fairlead.SeverityWarning)
	ready := metav1.Condition{Type: conditionReady, Status: metav1.ConditionTrue, Reason: "Applied", Message: "The balancer is applied and its hosts are labelled."}
	if len(faults) > 0 {
		ready = summarise(conditionReady, metav1.ConditionFalse, faults)
	}
	warned := metav1.Condition{Type: conditionWarnings, Status: metav1.ConditionFalse, Reason: "None"}
	if len(warnings) > 0 {
		warned = summarise(conditionWarnings, metav1.ConditionTrue, warnings)
	}
	for _, condition := range []metav1.Condition{ready, warned} {
		condition.ObservedGeneration = balancer.Generation
		meta.SetStatusCondition(&balancer.Status.Conditions, condition)
	}
	if equality.Semantic.DeepEqual(balancer.Status, before.Status) {
		return cause
	}
	if err := r.client.Status().Update(ctx, balancer); err != nil {
		return fmt.Errorf("update the status: %w", err)
	}
	if len(faults) == 0 {
		r.events.Eventf(balancer, nil, corev1.EventTypeNormal, ready.Reason, "Reconcile", "%s", ready.Message)
	}
	r.announce(balancer, slices.Concat(faults, warnings, withSeverity(diagnostics, fairlead.SeverityNote)))
	return cause
}

func (r *reconciler) announce(balancer *HostedBalancer, diagnostics []fairlead.Diagnostic) {
	for _, diagnostic := range diagnostics[:min(len(diagnostics), maxReported)] {
		kind := corev1.EventTypeWarning
		if diagnostic.Severity == fairlead.SeverityNote {
			kind = corev1.EventTypeNormal
		}
		// Without the host, the recorder would fold all events with one reason into the first.
		var related runtime.Object
		if diagnostic.Host != "" {
			host := newHost()
			host.SetNamespace(balancer.Namespace)
			host.SetName(diagnostic.Host)
			related = host
		}
		r.events.Eventf(balancer, related, kind, reason(diagnostic.Code), "Reconcile", "%s", clip(describe(diagnostic), maxMessage))
	}
}

func summarise(kind string, status metav1.ConditionStatus, diagnostics []fairlead.Diagnostic) metav1.Condition {
	var lines []string
	for _, diagnostic := range diagnostics[:min(len(diagnostics), maxReported)] {
		lines = append(lines, clip(describe(diagnostic), maxMessage))
	}
	if more := len(diagnostics) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return metav1.Condition{Type: kind, Status: status, Reason: reason(diagnostics[0].Code), Message: strings.Join(lines, "\n")}
}

func describe(diagnostic fairlead.Diagnostic) string {
	text := fmt.Sprintf("%s: %s", diagnostic.Code, diagnostic.Message)
	if diagnostic.Hint != "" {
		text += ". " + diagnostic.Hint
	}
	return text
}

// reason spells a code as Kubernetes wants it: missing-vip is MissingVip.
func reason(code fairlead.Code) string {
	var reason strings.Builder
	for word := range strings.FieldsFuncSeq(string(code), func(r rune) bool { return r == '-' }) {
		reason.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return clip(reason.String(), maxReason)
}

func clip(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}

func withSeverity(diagnostics []fairlead.Diagnostic, severity fairlead.Severity) []fairlead.Diagnostic {
	return slices.DeleteFunc(slices.Clone(diagnostics), func(d fairlead.Diagnostic) bool { return d.Severity != severity })
}

func hasErrors(diagnostics []fairlead.Diagnostic) bool {
	return len(withSeverity(diagnostics, fairlead.SeverityError)) > 0
}
