version: "2"

run:
  relative-path-mode: gomod

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]

  exclusions:
    # Unchecked errors from Close, Flush and printing.
    presets: [std-error-handling]

  settings:
    nolintlint: {require-explanation: true, require-specific: true}
    staticcheck:
      # ST1003 would rename RpcQueue; revive checks names and doc comments instead.
      checks: [all, -ST1000, -ST1003, -ST1020, -ST1021, -ST1022, -QF1001, -QF1008]
    revive:
      rules:
        - {name: exported, arguments: [disableStutteringCheck]}
        - {name: var-naming, arguments: [[RPC], [], [{skipPackageNameChecks: true}]]}
        - name: package-comments
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,*testing.B,testing.TB"}]
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: indent-error-flow
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code

    depguard:
      rules:
        only-ecs-imports-arche:
          deny: [{pkg: github.com/mlange-42/arche, desc: use package ecs}]
          files: ["!$test", "!${base-path}/{ecs,bench}/**"]
        only-quicnet-imports-quic-go:
          deny: [{pkg: github.com/quic-go/quic-go, desc: use package netsys/quicnet}]
          files: ["!$test", "!${base-path}/{netsys/quicnet,bench,internal/tools/fanoutbench}/**"]
        games-use-only-public-packages:
          list-mode: lax
          deny: [{pkg: github.com/tickwire/tickwire/internal, desc: a game can import only public packages}]
          allow: [github.com/tickwire/tickwire/internal/arena]
          files: ["!$test", "${base-path}/{internal/arena,examples,cmd}/**"]
        only-tests-import-test-rigs:
          files: ["!$test", "!${base-path}/internal/testing/**"]
          deny:
            - {pkg: github.com/tickwire/tickwire/internal/testing}
            - {pkg: github.com/tickwire/tickwire/match/internal/testgame}
            - {pkg: github.com/tickwire/tickwire/match/matchtest}

        # The layers of docs/architecture.md. Each rule lists all that its folders may import from this module.
        foundation:
          files: ["!$test", "${base-path}/{components,ecs,internal/base,internal/spatial,internal/gltf,internal/navigation}/**"]
          list-mode: lax
          deny: [&module {pkg: github.com/tickwire/tickwire, desc: it lies in a higher layer}]
          allow:
            - &components github.com/tickwire/tickwire/components
            - &base github.com/tickwire/tickwire/internal/base
            - &spatial github.com/tickwire/tickwire/internal/spatial
        transports:
          files: ["!$test", "${base-path}/netsys/*.go", "${base-path}/{netsys/quicnet,netsys/simnet,netsys/wsnet,internal/transport}/**"]
          list-mode: lax
          deny: [*module]
          allow:
            - *components
            - *base
            - &netsys github.com/tickwire/tickwire/netsys$
            - &transport github.com/tickwire/tickwire/internal/transport
            - github.com/tickwire/tickwire/internal/protocol/varint # only numbers, and nothing of the protocol
        protocol:
          files: ["!$test", "${base-path}/{internal/protocol,netsys/schema}/**"]
          list-mode: lax
          deny: [*module]
          allow:
            - *components
            - *base
            - *netsys
            - *transport
            - &ecs github.com/tickwire/tickwire/ecs
            - &protocol github.com/tickwire/tickwire/internal/protocol
        engine:
          files: ["!$test", "${base-path}/internal/engine/**"]
          list-mode: lax
          deny: [*module]
          allow: [*components, *base, *spatial, *netsys, *ecs, *protocol, github.com/tickwire/tickwire/internal/engine]
        the-sides-stay-apart:
          files: ["!$test", "${base-path}/internal/engine/{core,server,client}/*.go"]
          deny:
            - {pkg: github.com/tickwire/tickwire/internal/engine/server$}
            - {pkg: github.com/tickwire/tickwire/internal/engine/client$}
        the-library-stands-alone:
          files: ["!$test", "${base-path}/*.go", "${base-path}/{netsys,systems,level,rooms,web,internal/pages}/**"]
          deny:
            - {pkg: github.com/tickwire/tickwire/match}
            - {pkg: github.com/tickwire/tickwire/internal/tools}
