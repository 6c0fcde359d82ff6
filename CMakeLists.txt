# For FetchContent and add_subdirectory: builds the plugin for the project's own clang, and defines stack_check().
cmake_minimum_required(VERSION 3.18)
project(Stack NONE)

foreach(language C CXX)
  if(CMAKE_${language}_COMPILER_ID STREQUAL "Clang")
    string(REGEX MATCH "^[0-9]+" llvm "${CMAKE_${language}_COMPILER_VERSION}")
  endif()
endforeach()

file(STRINGS pass/Cargo.toml versions REGEX "^llvm[0-9]+ = {")
list(TRANSFORM versions REPLACE "^llvm([0-9]+).*" "\\1")

if(llvm IN_LIST versions)
  set(STACK_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/target" CACHE PATH "Where Cargo builds Stack")
  message(STATUS "Building Stack for clang ${llvm}; the first time, this takes a few minutes")
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env --unset=CC --unset=CXX --unset=CFLAGS --unset=CXXFLAGS
            "CARGO_TARGET_DIR=${STACK_CARGO_TARGET_DIR}" STACK_NO_INSTALL=1
            "${PROJECT_SOURCE_DIR}/x" install --llvm ${llvm} --prefix "${PROJECT_BINARY_DIR}/prefix"
    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "Stack could not be built:\n${log}")
  endif()
  include("${PROJECT_BINARY_DIR}/prefix/lib/cmake/Stack/StackConfig.cmake")
else()
  list(GET versions 0 -1 range)
  list(JOIN range " to " range)
  set_property(GLOBAL PROPERTY STACK_LLVM_VERSION "${range}")
  include(cmake/StackCheck.cmake)
endif()
