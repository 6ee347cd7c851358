package example;

import com.google.gson.Gson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Renders a cluster file with the core module. The arguments are fairlead.core.wasm and cluster.yaml. */
public final class Render {
    record Source(String name, String text) {}

    record Request(String op, List<Source> sources) {}

    record Diagnostic(String severity, String code, String message) {}

    record Artifact(String id, String sha256) {}

    record Response(boolean ok, List<Diagnostic> diagnostics, List<Artifact> artifacts) {}

    public static void main(String[] arguments) throws IOException {
        var engine = new Engine(Path.of(arguments[0]));
        var source = new Source(arguments[1], Files.readString(Path.of(arguments[1])));
        var gson = new Gson();
        var response = gson.fromJson(engine.call(gson.toJson(new Request("render", List.of(source)))), Response.class);

        for (var finding : response.diagnostics()) {
            System.err.printf("%s[%s]: %s%n", finding.severity(), finding.code(), finding.message());
        }
        for (var artifact : response.artifacts()) {
            System.out.println(artifact.sha256() + " " + artifact.id());
        }
        System.exit(response.ok() ? 0 : 1);
    }
}
