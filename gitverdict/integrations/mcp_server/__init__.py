"""The MCP server. Only `serving` imports the SDK."""
