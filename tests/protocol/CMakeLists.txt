# To list the method table.
target_link_libraries(test_protocol PRIVATE irlens_server)
