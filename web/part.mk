.PHONY: preview npm-package test-web lint-web bench-web preview-screenshots

WEB_MODULES := web/node_modules/.package-lock.json
WEB_BINDING := $(sort web/binding/schema.ts $(wildcard web/binding/*))
WEB_SOURCES := $(WEB_BINDING) $(wildcard web/*.ts web/*.html examples/*.yaml) \
	$(shell find web/src web/public $(wildcard examples/imports))

$(WEB_MODULES): web/package-lock.json
	cd web && npm ci --no-audit --no-fund

web/binding/schema.ts: docs/schema.json web/generate-types.js $(WEB_MODULES)
	node web/generate-types.js

build: dist/web/index.html npm-package

dist/web/index.html: $(ENGINE) $(WEB_MODULES) $(WEB_SOURCES)
	cd web && npm exec -- vite build --logLevel warn

preview: dist/web/index.html
	cd web && npm exec -- vite preview

npm-package: dist/fairlead-npm.tgz
dist/fairlead-npm.tgz: $(ENGINE) $(WEB_MODULES) $(WEB_BINDING) LICENSE
	rm -rf dist/npm
	cd web && npm exec -- tsc -p binding
	cp -r dist/bindgen web/binding/package.json web/binding/README.md LICENSE dist/npm/
	cd dist/npm && npm pkg set version=$(shell sed -n 's/^version = "\(.*\)"$$/\1/p' Cargo.toml) && \
		mv "$$(npm pack --silent)" ../fairlead-npm.tgz

test: test-web
test-web: dist/web/index.html dist/kubectl-fairlead npm-package setup-browser
	cd web && npm exec -- playwright test --project tests

lint: lint-web
lint-web: $(ENGINE) $(WEB_MODULES) $(WEB_BINDING)
	cd web && npm exec -- tsc && npm exec -- tsc -p binding --noEmit
	cd web && npm exec -- eslint --max-warnings 0 && npm exec -- prettier --check --log-level warn .

bench: bench-web
bench-web: dist/web/index.html setup-browser
	cd web && npm exec -- playwright test --project bench

# Writes two widths in both themes to dist/screenshots/; docs/preview.png is a copy of one.
preview-screenshots: dist/web/index.html setup-browser
	cd web && npm exec -- playwright test --project screenshots
