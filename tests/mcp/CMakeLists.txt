add_dependencies(test_mcp toy_plugin)
