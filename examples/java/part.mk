.PHONY: test-java

JAVA = java -cp 'examples/java/target/classes:examples/java/target/dependency/*'

# From nothing, so that no jar of an older version stays on the class path.
examples/java/target/classes/example/Render.class: examples/java/pom.xml $(wildcard examples/java/src/main/java/example/*) | setup-java
	rm -rf examples/java/target
	mvn --batch-mode --quiet --file examples/java compile

test: test-java
test-java: dist/fairlead.core.wasm examples/java/target/classes/example/Render.class dist/kubectl-fairlead
	tests/consumer/agrees $(JAVA) example.Render dist/fairlead.core.wasm
	$(JAVA) tests/languages/Cases.java dist/fairlead.core.wasm tests/cases/expected/*.json
