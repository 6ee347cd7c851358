import type { Document, Host } from "./schema.js";

export type {
  Artifact,
  Balancer,
  Change,
  Cluster,
  Diagnostic,
  Document,
  File as BundleFile,
  Host,
  Interruption,
  Location,
  Response,
  Severity,
  Step,
  Topology,
  TopologyHost,
} from "./schema.js";

/** A file in any format that fairlead reads, recognised by its content. */
export interface Source {
  name: string;
  text: string;
  /** Found in a folder rather than chosen, so it is passed over if it is in no known format. */
  fromFolder?: boolean;
}

/** `sources`, overridden by the inline document, overridden by `set`. */
export interface Input extends Document {
  sources?: Source[];
  /** Path to value, such as `cluster.endpoint.port`. Null unsets the field. */
  set?: Record<string, unknown>;
}

export interface Request extends Input {
  op:
    | "render"
    | "check"
    | "import"
    | "script"
    | "remove"
    | "diff"
    | "survey"
    | "plan"
    | "explain"
    | "schema"
    | "version"
    | "fn";
  /** What `diff` compares. `survey` and `plan` may have `old`. */
  old?: Input;
  new?: Input;
  host?: string;
  /** Tells `check` that `sources` are a repository with several clusters in it. */
  fleet?: boolean;
  /** Tells `survey` and `plan` that the balancer is to go. */
  remove?: boolean;
  /** Tells a removal that the cluster is going away. */
  teardown?: boolean;
  /** For `survey`: how to log in to every host, whatever the input says. */
  ssh?: Host["ssh"];
  sshByName?: boolean;
  /** The rule to `explain`. */
  code?: string;
  /** Makes every warning an error. */
  strict?: boolean;
  /** Asks for `output`. */
  format?: "text" | "json" | "yaml" | "sarif" | "github" | "script" | "manifests" | "capi";
  color?: boolean;
  /** Asks for `files`. */
  bundle?: boolean;
  topology?: boolean;
  probeTargets?: boolean;
}
