set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
foreach(part loader compile execution emulator dispatch)
    add_subdirectory(${part})
endforeach()
