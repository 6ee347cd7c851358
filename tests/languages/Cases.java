import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParser;
import example.Engine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;

/** One instance of the Java example's engine gives every case's bytes. The arguments are the module and the cases. */
public final class Cases {
    public static void main(String[] arguments) throws Exception {
        var engine = new Engine(Path.of(arguments[0]));
        int passed = 0;
        int failed = 0;
        for (String file : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            var expected = JsonParser.parseString(Files.readString(Path.of(file))).getAsJsonObject();
            byte[] response = engine.call(expected.get("request").toString()).getBytes(UTF_8);
            String sha256 = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(response));
            if (sha256.equals(expected.get("sha256").getAsString())) {
                passed++;
            } else {
                failed++;
                System.err.println(file + ": the response has other bytes");
            }
        }
        System.out.println("java: " + passed + " passed, " + failed + " failed");
        System.exit(failed == 0 && passed > 0 ? 0 : 1);
    }
}
