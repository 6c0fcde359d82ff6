# stack_check(<target>... [REQUIRED] [OPTIONS <option>...])
#
# Reports unstable code while the targets' C and C++ sources compile. With another compiler than the
# plugin's clang it warns and changes nothing, or with REQUIRED stops.
function(stack_check)
  cmake_parse_arguments(PARSE_ARGV 0 given "REQUIRED" "" "OPTIONS")
  if(NOT given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "stack_check() needs a target")
  endif()
  get_property(plugin GLOBAL PROPERTY STACK_PLUGIN)
  get_property(llvm GLOBAL PROPERTY STACK_LLVM_VERSION)

  # ccache hashes the plugin only if -fplugin names it, and NOLINT comments only if -C keeps them.
  set(flags "-fplugin=${plugin}" "-fpass-plugin=${plugin}" "-Rpass=^stack$" "SHELL:-Xclang -C")
  foreach(option IN LISTS given_OPTIONS)
    list(APPEND flags "SHELL:-Xclang -mllvm -Xclang '-stack-options=${option}'")
  endforeach()

  foreach(language C CXX)
    set(compiler "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
    if(plugin AND compiler MATCHES "^Clang ${llvm}\\.")
      foreach(target IN LISTS given_UNPARSED_ARGUMENTS)
        target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${flags}>")
      endforeach()
    elseif(CMAKE_${language}_COMPILER_ID)
      set(severity WARNING)
      if(given_REQUIRED)
        set(severity FATAL_ERROR)
      endif()
      list(JOIN given_UNPARSED_ARGUMENTS ", " targets)
      message(${severity} "Stack does not check ${targets}: it needs clang ${llvm}, and the ${language} compiler is "
                          "${compiler}. Set CMAKE_${language}_COMPILER, or run stack-scan, which takes any compiler's build.")
    endif()
  endforeach()
endfunction()
