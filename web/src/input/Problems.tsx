import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import type { Diagnostic, Severity } from "../../binding/protocol";
import { jumpTo } from "../editor/editor";
import { diagnostics, failure, hasLoaded, latest } from "../state/rendering";
import { newSetting, openRule } from "../state/view";
import { sources } from "../state/workspace";
import { Finding } from "../ui/Finding";
import { settingIn } from "../ui/hints";
import { Icon } from "../ui/Icon";
import { count } from "../ui/words";

const PAGE = 100;

function Summary(): VNode {
  if (failure.value) return <span>The engine failed</span>;
  if (!latest.value) return <span>{hasLoaded.value ? "Checking…" : "Loading the engine…"}</span>;
  if (sources.value.length === 0) return <span>Nothing to check yet</span>;
  const tally = (severity: Severity): VNode | false => {
    const number = diagnostics.value.filter((diagnostic) => diagnostic.severity === severity).length;
    return (
      number > 0 && (
        <span>
          <Icon name={severity} />
          {count(number, severity)}
        </span>
      )
    );
  };
  if (diagnostics.value.length > 0) return <>{[tally("error"), tally("warning"), tally("note")]}</>;
  return (
    <span>
      <Icon name="check" />
      No problems
    </span>
  );
}

export function Problem({ diagnostic }: { diagnostic: Diagnostic }): VNode {
  const { code, severity, location, path } = diagnostic;
  const setting = settingIn(diagnostic);
  return (
    <li class="problem">
      <span role="img" aria-label={severity}>
        <Icon name={severity} />
      </span>
      {location ? (
        <button class="problem-text" onClick={() => jumpTo(location)}>
          <Finding diagnostic={diagnostic} />
        </button>
      ) : (
        <div class="problem-text">
          <Finding diagnostic={diagnostic} />
        </div>
      )}
      <div class="problem-place">
        {code && (
          <button class="link" title="Read about this rule" onClick={() => (openRule.value = code)}>
            {code}
          </button>
        )}
        {setting && (
          <button class="link" onClick={() => (newSetting.value = setting)}>
            Set it here
          </button>
        )}
        <span>{location ? `${location.source}:${location.line}:${location.column}` : path}</span>
      </div>
    </li>
  );
}

export function Problems(): VNode {
  const limit = useSignal(PAGE);
  const hidden = diagnostics.value.length - limit.value;
  return (
    <section class="problems" aria-label="Problems">
      <div class="bar summary" role="status">
        <Summary />
      </div>
      <ul>
        {failure.value && (
          <li class="problem" role="alert">
            <Icon name="error" />
            {failure.value}. The next edit tries again.
          </li>
        )}
        {diagnostics.value.slice(0, limit.value).map((diagnostic) => (
          <Problem diagnostic={diagnostic} />
        ))}
        {hidden > 0 && (
          <li class="problems-more">
            <button onClick={() => (limit.value += PAGE)}>Show more of {count(hidden, "other")}</button>
          </li>
        )}
      </ul>
    </section>
  );
}
