"""Package registries."""

PATTERNS = {
    "registries.publish": """
        npm|pnpm|yarn|bun|lerna|changeset|jsr|deno|vsce|ovsx publish
        yarn npm publish
        yarn workspace|workspaces ... publish
        semantic-release !-d|version|changelog|generate-config
        release-it|np
        uv|poetry|hatch|flit|pdm|rye|maturin|cargo|wasm-pack publish !-n
        twine|maturin|devpi|anaconda|cabal|stack|luarocks|conan upload
        setup.py ... upload
        cargo release -x|--execute
        cargo workspaces|ws publish
        gem|nuget|choco|helm push
        rake release
        dotnet nuget push
        mvn|mvnw ... deploy|deploy:*|release:perform
        gradle|gradlew ... publish|*:publish|publishplugins|publish*repository|publishtomavencentral|publishtosonatype
        sbt ... publish|publishsigned|+publish|+publishsigned
        dart|flutter pub publish !-n
        pod trunk push
        mix hex.publish !--revert
        goreleaser release !--snapshot|--skip=*publish*
        swift package-registry publish
    """,
    "registries.unpublish": """
        npm|pnpm|yarn|bun|vsce|ovsx|apm unpublish
        npm|pnpm dist-tag rm|remove
        cargo|gem yank !--undo
        nuget delete
        dotnet nuget delete
        pod trunk delete
        mix hex.publish --revert
        conan remove -r|--remote
        anaconda|devpi remove
        skopeo|crane|oras|regctl ... delete|rm
    """,
}
