- id: hugo.build.strict
  title: Every build of the site must stop on a warning, with the same flags
  letter:
    all:
      - step: &strict {run: '/\bhugo .{0,200}--panicOnWarning/'}
        else: no step runs hugo with --panicOnWarning
      - step: {run: '/^ *hugo(?: build)?(?: +--?(?!version|help)\w| *$)/'}
        every: {run: '/\bhugo(?=.{0,200} --gc)(?=.{0,200} --minify).{0,200} --panicOnWarning/'}
        else: this build lacks --gc, --minify or --panicOnWarning
  intent:
    any: [{step: *strict}, {file: "{hugo.*,config/_default/*}", contains: '(?i)panicOnWarning\W{1,5}true'}]
  remedy: build with hugo --gc --minify --panicOnWarning everywhere

- id: hugo.urls.parity
  title: CI must compare the built site with committed lists of URLs, after checking that no list is cut short
  partial: true # what the comparison asserts is program logic
  letter:
    step: {run: '/(?i)url|redirect/'}
  remedy: commit the URLs that must render and redirect, and check the built site against them in CI

- id: hugo.output.uncommitted
  title: The rendered site must be ignored by git, untracked, and left out of the linters
  partial: true # each linter has its own way to leave a folder out
  letter:
    all:
      - &untracked {not: {file: public/index.html}}
      - {file: .gitignore, contains: '^/?public\b'}
  intent: *untracked
  remedy: remove public/ from git, and list it in .gitignore

- id: hugo.generator.pinned
  title: Hugo must be installed at one exact version, after its checksum is verified
  letter:
    all:
      - step: &download {run: '/gohugoio/hugo/releases/download/'}
      - {job: {step: *download}, every: {step: {run: '/sha(?:256|512)sum|shasum/'}}}
      - not: {step: {run: '/gohugoio/hugo/releases/latest/'}}
      - not: {step: {uses: '/^[\w-]+/[\w-]*hugo[\w-]*@/'}}
  intent:
    any: [{step: *download}, {step: {with.hugo-version: '/^v?\d+\.\d+\.\d+$/'}}]
  remedy: download an exact release, and verify it with sha256sum --check before installing

- id: hugo.vendored.provenance
  title: A vendored theme must record the repository and commit that it came from
  when: {file: "themes/*/{theme,hugo,config}.toml"}
  partial: true # a recorded commit may not be the one that was copied
  letter:
    file: "{themes/*,themes/*/{UPSTREAM,VENDOR}*,*.md,.gitmodules}"
    contains: '\b[0-9a-f]{7,40}\b|\bv\d+\.\d+'
    else: no commit or version is recorded
  remedy: note the upstream URL and commit in themes/README.md, or use a submodule or a Hugo module

- id: hugo.deploy.environment
  title: The deploy job must take its host and credentials from a GitHub environment
  partial: true # which of a workflow's words name a host cannot be told
  letter:
    job: {environment: "*"}
  remedy: set `environment` on the deploy job, and move host names and keys there
