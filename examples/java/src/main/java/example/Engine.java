package example;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dylibso.chicory.compiler.InterpreterFallback;
import com.dylibso.chicory.compiler.MachineFactoryCompiler;
import com.dylibso.chicory.runtime.ByteArrayMemory;
import com.dylibso.chicory.runtime.Instance;
import com.dylibso.chicory.wasm.Parser;
import java.nio.file.Path;

/** One instance of fairlead.core.wasm. If a call throws, make a new one. */
public final class Engine {
    private static final String CALL = "fairlead:plugin/engine@1.0.0#call";

    private final Instance instance;

    public Engine(Path file) {
        var module = Parser.parse(file);
        // A function that is too large for a Java method is interpreted.
        var machine = MachineFactoryCompiler.builder(module).withInterpreterFallback(InterpreterFallback.SILENT);
        instance = Instance.builder(module)
                .withMachineFactory(machine.compile())
                .withMemoryFactory(ByteArrayMemory::new)
                .build();
    }

    /** Answers a JSON request with a JSON response. */
    public synchronized String call(String request) {
        var memory = instance.memory();
        byte[] bytes = request.getBytes(UTF_8);
        int address = (int) instance.export("cabi_realloc").apply(0, 0, 1, bytes.length)[0];
        memory.write(address, bytes);

        int result = (int) instance.export(CALL).apply(address, bytes.length)[0];
        String response = memory.readString(memory.readInt(result), memory.readInt(result + 4), UTF_8);
        instance.export("cabi_post_" + CALL).apply(result);
        return response;
    }
}
