"""Package registries."""

PATTERNS = {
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
