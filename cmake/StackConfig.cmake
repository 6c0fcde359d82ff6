# find_package(Stack): sets Stack_PLUGIN and Stack_LLVM_VERSION, and defines stack_check().
get_filename_component(Stack_PLUGIN "${CMAKE_CURRENT_LIST_DIR}/../../libstack.so" REALPATH)
if(NOT EXISTS "${Stack_PLUGIN}")
  set(Stack_FOUND FALSE)
  set(Stack_NOT_FOUND_MESSAGE "${Stack_PLUGIN} is missing; install Stack with ./x install")
  return()
endif()

file(STRINGS "${Stack_PLUGIN}" Stack_LLVM_VERSION REGEX "libstack for LLVM [0-9]+" LIMIT_COUNT 1)
string(REGEX REPLACE ".*libstack for LLVM ([0-9]+).*" "\\1" Stack_LLVM_VERSION "${Stack_LLVM_VERSION}")
# Another plugin may be for another clang, so it must be looked at again.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${Stack_PLUGIN}")

set_property(GLOBAL PROPERTY STACK_PLUGIN "${Stack_PLUGIN}")
set_property(GLOBAL PROPERTY STACK_LLVM_VERSION "${Stack_LLVM_VERSION}")
include("${CMAKE_CURRENT_LIST_DIR}/StackCheck.cmake")
